import { type Field, fields, hangingIndent } from './layout.ts'
import { listObjects } from '../../client/text/list-objects.ts'
import { sanitize, oneLine, colorize, statusStyle } from './style.ts'
import { duration } from './time.ts'
import { type Diagnosis, type Excerpt, ORIGIN_TEXTS, type Remedy } from '../../client/diagnosis/diagnosis.ts'

const MAX_ITEMS = 10

type Section = { readonly title: string } & (
  | { readonly fields: readonly Field[] }
  | { readonly items: readonly string[] }
  | { readonly code: readonly string[] }
  | { readonly steps: readonly Remedy[] }
)

function codeOf({ line, lines }: Excerpt): string[] {
  const digits = `${lines.at(-1)?.number}`.length
  return lines.map(({ number, text }) =>
    sanitize(`${number === line ? '>' : ' '} ${`${number}`.padStart(digits)} | ${text}`).trimEnd(),
  )
}

function list(title: string, all: readonly string[]): Section[] {
  const more = all.length > MAX_ITEMS ? [`and ${all.length - MAX_ITEMS} more`] : []
  return all.length > 0 ? [{ title, items: [...all.slice(0, MAX_ITEMS), ...more] }] : []
}

function causeSections({ cause }: Diagnosis): Section[] {
  if (!cause) return []
  const { path, type, fault, category, message, requestId, hint, source, chain, excerpt, blockedBy = [] } = cause
  const causeFields: Field[] = [
    ['Resource', path && (type ? `${path} (${type})` : path)],
    ['Fault', `${ORIGIN_TEXTS[fault]} (${category})`],
    ['Message', message],
    ['Request id', requestId],
    ['Source', excerpt || !source ? undefined : `${source.file}:${source.line}:${source.column}`],
    ['Hint', hint],
  ]
  const links = chain.map((link) =>
    [link.path, link.type && `(${link.type})`, link.at && `at ${link.at}`].filter(Boolean).join(' '),
  )
  return [
    { title: 'Root cause', fields: causeFields },
    ...(links.length > 1 ? [{ title: 'The chain to it', items: links }] : []),
    ...(excerpt ? [{ title: `Template, ${excerpt.file}:${excerpt.line}`, code: codeOf(excerpt) }] : []),
    ...list(
      'Blocked by',
      blockedBy.map((blocker) => `${blocker.type} ${blocker.id}`),
    ),
  ]
}

function sectionsOf(diagnosis: Diagnosis, now: number): Section[] {
  const { cause, summary, alsoFailed, neverStarted, waits, drifted, waysOut, leftOut, noOperator } = diagnosis
  const waiting = waits.map(({ path, for: what, since }) => {
    return `${path} waits for ${what}${since ? `, since ${since.replace(/\.\d+/, '')} (${duration(now - Date.parse(since))})` : ''}`
  })
  const isHealthy = diagnosis.state === 'Succeeded' && drifted.length === 0 && noOperator === undefined
  const repeatsCause =
    cause !== undefined && summary.endsWith(cause.message) && !summary.slice(0, -cause.message.length).includes('; ')
  return [
    ...list(
      'No operator is running',
      noOperator === undefined ? [] : [`The status may be out of date, and no command takes effect: ${noOperator}.`],
    ),
    ...list('Situation', repeatsCause ? [] : [isHealthy ? `Nothing is wrong. ${summary}` : summary]),
    ...list(
      'DATA LOSS if the plan is applied',
      diagnosis.dataLoss.map(
        (change) => `${change.action} ${listObjects([change])}${change.reason ? `: ${change.reason}` : ''}`,
      ),
    ),
    ...causeSections(diagnosis),
    ...list(
      'Also failed',
      alsoFailed.map(({ path, reason }) => (reason ? `${path}: ${reason}` : path)),
    ),
    ...list('Never started because of it', neverStarted),
    ...list('Waiting', waiting),
    ...list('Drifted', drifted),
    ...(waysOut.length > 0 ? [{ title: 'Ways out, safest first', steps: waysOut }] : []),
    ...list('Left out', leftOut),
  ]
}

const headline = ({ stack, status, state }: Diagnosis): string => `${stack}: ${status ? `${status} (${state})` : state}`

export function diagnosisLines(diagnosis: Diagnosis, now: number, width: number): string[] {
  const body = (section: Section): string[] => {
    if ('fields' in section) return fields(section.fields, width, '  ')
    if ('items' in section)
      return section.items.flatMap((item) => hangingIndent(section.items.length > 1 ? '  - ' : '  ', item, width))
    if ('code' in section) return section.code.map((line) => `  ${line}`)
    return section.steps.flatMap(({ advice, commands, cost }, index) => [
      ...hangingIndent(`  ${index + 1}. `, advice, width),
      ...(cost === undefined
        ? []
        : hangingIndent('     ', `DANGEROUS: ${cost}.`, width).map((line) => colorize('red', line))),
      // The terminal wraps a long command, so that it is still one line when it is copied.
      ...commands.map((command) => `       ${colorize('cyan', oneLine(command))}`),
    ])
  }
  const sections = sectionsOf(diagnosis, now).flatMap((section) => [
    '',
    colorize('bold', oneLine(section.title)),
    ...body(section),
  ])
  return [colorize(statusStyle(diagnosis.status ?? ''), headline(diagnosis)), ...sections]
}

const escaped = (text: string): string => oneLine(text).replaceAll(/[\\`*_[\]<>&|#~!@]/g, String.raw`\$&`)

function fenced(lines: readonly string[], indent = ''): string[] {
  const longest = (lines.join('\n').match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2)
  const fence = '`'.repeat(longest + 1)
  return [fence, ...lines, fence].map((line) => indent + line)
}

export function diagnosisMarkdown(diagnosis: Diagnosis, now: number): string[] {
  const body = (section: Section): string[] => {
    if ('fields' in section)
      return section.fields.flatMap(([label, value]) => (value ? [`- **${label}:** ${escaped(value)}`] : []))
    if ('items' in section) return section.items.map((item) => `- ${escaped(item)}`)
    if ('code' in section) return fenced(section.code)
    return section.steps.flatMap(({ advice, commands, cost }, index) => [
      `${index + 1}. ${escaped(advice)}${cost === undefined ? '' : ` **Dangerous:** ${escaped(cost)}.`}`,
      ...(commands.length > 0 ? fenced(commands.map(oneLine), '   ') : []),
    ])
  }
  const sections = sectionsOf(diagnosis, now).flatMap((section) => [
    '',
    `## ${escaped(section.title)}`,
    '',
    ...body(section),
  ])
  return [`# ${headline(diagnosis)}`, ...sections]
}
