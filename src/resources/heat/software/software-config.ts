import { convert, entries, isEmpty, items, mismatch, surface } from '../../../engine/resource/coerce.ts'
import type { ResourceData } from '../../../engine/resource/context.ts'
import type { PropertyProblem } from '../../../engine/resource/resource-type.ts'
import { anything, boolean, listOf, map, type PropertySpec, record, string } from '../../../engine/resource/schema.ts'
import { splitList } from '../../../hot/constraints/convert.ts'
import { dumps } from '../../../hot/value/json.ts'
import { str } from '../../../hot/value/python.ts'
import { derive, isList, reveal, type Term, type TermDict } from '../../../hot/value/value.ts'
import { localType } from '../../common/define.ts'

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

export const configProperties = {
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

function kindOf(input: TermDict): PropertySpec['type'] {
  return IO_TYPES.get(str(reveal(input.get('type') ?? null))) ?? 'any'
}

/** An input's default, read as its type. Undefined if it cannot be. */
function defaultOf(input: TermDict): Term | undefined {
  const given = input.get('default') ?? null
  const kind = kindOf(input)
  const value = surface(given)
  if (value === '' || (kind === 'map' && typeof value === 'string')) return given
  if (kind === 'map' && isList(value)) return derive(given, dumps)
  return kind === 'list' && typeof value === 'string' ? derive(given, () => splitList(value)) : convert(kind, given)
}

function records(terms: TermDict, name: 'inputs' | 'outputs'): TermDict[] {
  return (items(terms.get(name) ?? []) ?? []).map((item) => entries(item) ?? new Map<string, Term>())
}

export function validate(_: unknown, terms: TermDict): PropertyProblem[] {
  return records(terms, 'inputs')
    .filter((input) => defaultOf(input) === undefined)
    .map((input) => ({
      property: 'inputs',
      message: `the default of an input does not fit its type: ${mismatch(kindOf(input), input.get('default') ?? null)}`,
    }))
}

const described = (fields: TermDict): Map<string, Term> => new Map([['description', ''], ...fields])

function showInput(input: TermDict): Term {
  const shown = described(input).set('default', defaultOf(input) ?? null)
  if (isEmpty(shown.get('replace_on_change'))) shown.delete('replace_on_change')
  return shown
}

function show({ id, physicalName, terms, data }: Pick<ResourceData, 'id' | 'physicalName' | 'terms' | 'data'>): Term {
  return new Map<string, Term>([
    ['id', id],
    ['name', physicalName],
    ['group', data.get('group') ?? terms.get('group') ?? UNGROUPED],
    ['config', data.get('config') ?? null],
    ['inputs', records(terms, 'inputs').map(showInput)],
    ['outputs', records(terms, 'outputs').map(described)],
    ['options', terms.get('options') ?? new Map()],
  ])
}

/** What every kind of config has. Its content is in `data.config`, where servers and other configs read it. */
export const storedConfig = {
  attributes: { config: 'The content of the config.' },
  onlyInStack: true,
  attribute: (resource: Parameters<typeof show>[0], name: string): Term =>
    name === 'show' ? show(resource) : (resource.data.get('config') ?? null),
}

const asGiven = ({ terms }: Pick<ResourceData, 'terms'>): { config: Term } => ({ config: terms.get('config') ?? null })

export const softwareConfig = localType({
  name: 'OS::Heat::SoftwareConfig',
  summary: "A script or other text, for a server's user data.",
  properties: { config: string('The text.'), ...configProperties },
  ...storedConfig,
  validate,
  compute: asGiven,
})

export const structuredConfig = localType({
  name: 'OS::Heat::StructuredConfig',
  summary: 'A software config whose content is a map.',
  properties: { config: map('The content.'), ...configProperties },
  ...storedConfig,
  validate,
  compute: asGiven,
})
