import type { Nested } from '../../../engine/resource/expansion.ts'
import { boolean, integer, map, record, string } from '../../../engine/resource/schema.ts'
import { followPath } from '../../../hot/functions/select-path.ts'
import { TemplateError } from '../../../hot/core/template-error.ts'
import { hasSecret, type Term, UNKNOWN } from '../../../hot/value/value.ts'
import { compositeType } from '../../common/define.ts'
import { embedStack } from './embedded-stack.ts'

const OTHER_CLOUD = 'A stack works with one set of credentials. For another cloud, make a HeatStack of its own.'
const OTHER_TRUST = "Every region is reached with the TLS settings of the stack's clouds.yaml; set it there."

/** As in Heat, an output that fails is null, and leaves the others readable. */
function output(nested: Nested, name: string): Term {
  try {
    return nested.output(name)
  } catch (error) {
    if (error instanceof TemplateError) return null
    throw error
  }
}

/** With a path, only the output that it names is worked out. */
function outputs(nested: Nested, path: readonly Term[]): Term {
  const { stack, undecided } = nested.expansion
  if (undecided && stack.resources.size === 0) return UNKNOWN
  const [first] = path
  const names = [...stack.outputs.keys()].filter((name) => typeof first !== 'string' || name === first)
  return followPath(new Map(names.map((name) => [name, output(nested, name)])), path)
}

export const stack = compositeType({
  name: 'OS::Heat::Stack',
  summary: 'A template given as text, run as a nested stack in this region or another.',
  properties: {
    template: string('The text of the template, usually from `get_file`.').required().updatable(),
    parameters: map('The values of its parameters.').default({}).updatable(),
    timeout: integer('The minutes that creating or updating it may take.').updatable(),
    context: record('Where it runs.', {
      region_name: string("A region of the stack's cloud. A change makes everything anew there."),
      credential_secret_id: string('Other credentials, kept in Barbican.').updatable().unsupported(OTHER_CLOUD),
      ca_cert: string('The certificate authority of that cloud.').updatable().unsupported(OTHER_TRUST),
      insecure: boolean('Whether its certificate goes unchecked.').default(false).updatable().unsupported(OTHER_TRUST),
    }).updatable(),
  },
  attributes: { outputs: 'Its outputs, by name.', stack_name: 'Its name.' },
  classify: ({ before, after }) =>
    (before.context?.region_name ?? '') === (after.context?.region_name ?? '')
      ? undefined
      : { action: 'replace', because: ['context'] },
  expand(expanding) {
    const { properties, terms } = expanding
    const text = terms.get('template') ?? UNKNOWN
    const template = text === UNKNOWN ? undefined : { text: properties.template, secret: hasSecret(text) }
    const from = { template: 'template', parameters: 'parameters' }
    const region = properties.context?.region_name || undefined
    return { ...embedStack(expanding, template, from, properties.timeout), region }
  },
  attribute(nested, name, path) {
    if (name === 'outputs') return outputs(nested, path)
    if (name === 'stack_name') return nested.identity.name
    return name === 'show'
      ? followPath(new Map(Object.entries({ id: nested.id, stack_name: nested.identity.name })), path)
      : undefined
  },
})
