import { attr, heat, type Plain, ref } from '../../signals/guest.ts'
import { hot, input, param, type Sources, thing, type Watched } from './audience.ts'

/** How a stack comes to have a secret, which no property needs to hold as it is. */
export const KINDS: Record<string, (secret: string) => { template?: Plain; sources: Sources }> = {
  'a parameter': (secret) => ({ sources: { secrets: { password: secret } } }),
  'a parameter stored with a final newline': (secret) => ({ sources: { secrets: { password: `${secret}\n` } } }),
  'a hidden parameter': (secret) => ({
    template: { parameters: { password: { type: 'string', hidden: true } } },
    sources: { parameters: { password: secret } },
  }),
  'a value in a secret map': (secret) => ({
    template: { parameters: { users: { type: 'json' } } },
    sources: { secrets: { users: JSON.stringify({ root: secret }) } },
  }),
  'a key of a hidden map': (secret) => ({
    template: { parameters: { users: { type: 'json', hidden: true } } },
    sources: { parameters: { users: { [secret]: 1 } } },
  }),
  'a secret file': (secret) => ({ sources: { secretFiles: { 'password.txt': `${secret}\n` } } }),
  'a default in a secret environment': (secret) => ({
    sources: { secretEnvironment: { parameter_defaults: { password: secret } } },
  }),
  'a default in a secret template': (secret) => ({
    template: { parameters: { password: { type: 'string', default: secret } } },
    sources: { secretTemplate: true },
  }),
  "a nested template's hidden parameter": (secret) => ({
    template: { resources: { inner: { type: 'inner.yaml', properties: { password: param('given') } } } },
    sources: {
      parameters: { given: secret },
      files: { 'inner.yaml': hot({ parameters: { password: { type: 'string', hidden: true } } }) },
    },
  }),
  "an embedded template's hidden parameter": (secret) => ({
    template: {
      resources: {
        inner: heat('Stack', {
          template: hot({ parameters: { password: { type: 'string', hidden: true } } }),
          parameters: { password: param('given') },
        }),
      },
    },
    sources: { parameters: { given: secret } },
  }),
}

const json = (text: string) =>
  JSON.stringify(text).replaceAll(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)
const pythonBytes = (text: string) =>
  Buffer.from(text.replaceAll(/[\\']/g, '\\$&'))
    .toString('latin1')
    .replaceAll(/[^ -~]/g, (byte) => `\\x${byte.charCodeAt(0).toString(16).padStart(2, '0')}`)
const base64 = (text: string) => Buffer.from(text).toString('base64')

/** How a cloud or a guest writes a text that it repeats. */
export const SPELLINGS: Record<string, (text: string) => string> = {
  verbatim: (text) => text,
  'in JSON': json,
  'in JSON twice': (text) => json(json(text)),
  "as Python's bytes": (text) => `b'${pythonBytes(text)}'`,
  'in a URL': (text) => `https://host/?q=${encodeURIComponent(text)}`,
  'in HTML': (text) => text.replaceAll(/[&<>"']|[^ -~]/gu, (character) => `&#${character.codePointAt(0)};`),
  'in base64': base64,
  'within base64': (text) => base64(`user:${text}@host`),
  'on one line': (text) => text.replaceAll(/\s+/g, ' '),
  'in lower case': (text) => text.toLowerCase(),
}

type Start = (template: Plain) => void

const waiting = {
  resources: {
    handle: heat('WaitConditionHandle'),
    wait: heat('WaitCondition', { handle: ref('handle'), timeout: 600 }),
  },
  outputs: { data: attr('wait', 'data') },
}

/** How a text comes back from outside. */
export const ROUTES: Record<string, (stack: Watched, start: Start, text: string) => Promise<unknown>> = {
  "a cloud's error": async (stack, start, text) => {
    stack.cloud.complaint = text
    start({ resources: { other: thing({ refused: true }) } })
  },
  "another resource's attribute": async (stack, start, text) => {
    stack.cloud.remark = { seen: [`next to ${text}`] }
    start({ resources: { other: thing() }, outputs: { remark: attr('other', 'remark') } })
  },
  "a key in another resource's attribute": async (stack, start, text) => {
    stack.cloud.remark = { [text]: ['10.0.0.4'] }
    start({ resources: { other: thing() }, outputs: { remark: attr('other', 'remark') } })
  },
  "a guest's data": async (stack, start, text) => {
    start(waiting)
    await stack.signal('handle', { data: { log: `set ${text}` }, reason: text })
  },
  "a guest's failure": async (stack, start, text) => {
    start(waiting)
    await stack.signal('handle', { status: 'FAILURE', reason: `cannot use ${text}` })
  },
  'a drift check after a restart': async (stack, start, text) => {
    start({ resources: { other: thing() } })
    await stack.settled()
    await stack.restart()
    stack.cloud.complaint = text
    await stack.ask('check')
  },
}

/** Gives a stack a secret and has it come back. Gives the text that came back. */
export async function repeatSecret(stack: Watched, secret: string, how: Record<'kind' | 'route' | 'spelling', string>) {
  const { template = {}, sources } = KINDS[how.kind]!(secret)
  const text = SPELLINGS[how.spelling]!(secret)
  const start: Start = (more) =>
    stack.set({
      input: input({ ...template, ...more, resources: { ...template.resources, ...more.resources } }, sources),
    })
  await ROUTES[how.route]!(stack, start, text)
  await stack.settled()
  return text
}
