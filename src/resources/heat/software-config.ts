import { entries, items, mismatch } from '../../engine/conversion.ts'
import type { Known, PropertyProblem } from '../../engine/resource-type.ts'
import { anything, boolean, listOf, map, type PropertySpec, record, string } from '../../engine/schema.ts'
import { isList, reveal, type Term, type TermDict } from '../../hot/value.ts'
import { localType } from '../define.ts'

const UNGROUPED = 'Heat::Ungrouped'
const IO_TYPES = new Map<string, PropertySpec['type']>([
  ['String', 'string'],
  ['Number', 'number'],
  ['CommaDelimitedList', 'list'],
  ['Json', 'map'],
  ['Boolean', 'boolean'],
])

export const group = string('The tool on the server that takes this config, such as `script`.').default(UNGROUPED)

const io = {
  name: string('Its name.').required(),
  description: string('What it is for.'),
  type: string('The type of its value.')
    .default('String')
    .oneOf(...IO_TYPES.keys()),
}

const shared = {
  group,
  options: map('Options for the tool that `group` names.'),
  inputs: listOf(
    'The values that a deployment gives the config.',
    record('One input.', {
      ...io,
      default: anything('Its value if a deployment gives none.'),
      replace_on_change: boolean('Whether a new value replaces a deployment.').default(false),
    }),
  ),
  outputs: listOf(
    'The values that running the config gives back.',
    record('One output.', {
      ...io,
      error_output: boolean('Whether a value here means that the deployment failed.').default(false),
    }),
  ),
}

function checkDefault(input: Term): PropertyProblem[] {
  const fallback = entries(input)?.get('default') ?? null
  const declared = reveal(entries(input)?.get('type') ?? null)
  const type = (typeof declared === 'string' ? IO_TYPES.get(declared) : undefined) ?? 'any'
  const value = reveal(fallback)
  const convertible = typeof value === 'string' ? type === 'list' || type === 'map' : isList(value) && type === 'map'
  const message = value === '' || convertible ? undefined : mismatch(type, fallback)
  return message ? [{ property: 'inputs', message: `the default of an input does not fit its type: ${message}` }] : []
}

function validate(_: unknown, terms: TermDict): PropertyProblem[] {
  return (items(terms.get('inputs') ?? []) ?? []).flatMap(checkDefault)
}

function show({ id, physicalName, terms, data }: Pick<Known, 'id' | 'physicalName' | 'terms' | 'data'>): Term {
  return new Map<string, Term>([
    ['id', id],
    ['name', physicalName],
    ['group', terms.get('group') ?? UNGROUPED],
    ['config', data.get('config') ?? null],
    ['inputs', terms.get('inputs') ?? []],
    ['outputs', terms.get('outputs') ?? []],
    ['options', terms.get('options') ?? new Map()],
  ])
}

/** What every kind of config has. Its content is in `data.config`, where servers and other configs read it. */
export const storedConfig = {
  attributes: { config: 'The content of the config.' },
  onlyInStack: true,
  attribute: (known: Parameters<typeof show>[0], name: string): Term =>
    name === 'show' ? show(known) : (known.data.get('config') ?? null),
}

const asGiven = ({ terms }: Pick<Known, 'terms'>): { config: Term } => ({ config: terms.get('config') ?? null })

export const softwareConfig = localType({
  name: 'OS::Heat::SoftwareConfig',
  summary: "A script or other text, for a server's user data.",
  properties: { config: string('The text.'), ...shared },
  ...storedConfig,
  validate,
  compute: asGiven,
})

export const structuredConfig = localType({
  name: 'OS::Heat::StructuredConfig',
  summary: 'A software config whose content is a map.',
  properties: { config: map('The content.'), ...shared },
  ...storedConfig,
  validate,
  compute: asGiven,
})
