import { readFileSync } from 'node:fs'
import { z } from 'zod'
import type { ResourceType } from '../../src/engine/resource/resource-type.ts'
import { catalogue } from '../../src/resources/catalogue.ts'
import { anchor, blocks, code, table } from './markdown.ts'
import { typeSection } from './type-section.ts'

const HEAT_TYPES = new URL('../../test/conformance/resource-types.json', import.meta.url)
const heatTypesSchema = z.record(z.string(), z.object({ support: z.object({ status: z.string() }) }))

const HEADER = '<!-- Generated from src/resources by `npm run generate`. -->'
const INTRODUCTION = `Each page is generated from the schemas that validation and updates use. Every type also has the attribute
\`show\`. A constraint such as \`glance.image\` takes a name or an id, which is checked against the cloud before anything is
created. [compatibility.md](../compatibility.md) lists the deliberate differences from Heat.`
const CHANGES = [
  ['update', 'The object changes in place.'],
  ['replace', 'A new object is made, and the old one is deleted last.'],
  ['refuse', 'The update fails.'],
]

/** One service's type names. `supported` are those that Heat 19 marks so; `heat` has its retired ones too. */
interface Service {
  readonly name: string
  readonly ours: readonly ResourceType<never>[]
  readonly heat: readonly string[]
  readonly supported: readonly string[]
}

function serviceOf(type: string): string {
  return type.startsWith('AWS::') ? 'AWS' : (type.split('::')[1] ?? type)
}

function services(): Service[] {
  const heatTypes = heatTypesSchema.parse(JSON.parse(readFileSync(HEAT_TYPES, 'utf8')))
  const names = [...new Set([...Object.keys(heatTypes), ...catalogue.types.keys()])].toSorted()
  return [...Map.groupBy(names, serviceOf)].map(([name, types]) => ({
    name,
    ours: types.flatMap((type) => catalogue.types.get(type) ?? []),
    heat: types.filter((type) => type in heatTypes),
    supported: types.filter((type) => heatTypes[type]?.support.status === 'SUPPORTED'),
  }))
}

const pageOf = (service: string): string => `${service.toLowerCase()}.md`
const shortName = (type: string): string => type.replace(/^OS::\w+::|^AWS::/, '')
const isOurs = (type: string): boolean => catalogue.types.has(type)

function counts(all: readonly Service[]): string[] {
  const supported = all.flatMap((service) => service.supported)
  const ours = all.flatMap((service) => service.ours)
  const covered = supported.filter(isOurs).length
  const notRun = ours.filter((type) => type.notRun !== undefined).length
  return [`${covered} of ${supported.length}`, String(ours.length - covered), String(notRun)]
}

function coverage(all: readonly Service[]): string {
  const rows = all.map((service) => {
    const { name, ours, heat, supported } = service
    const mark = (type: string): string => code(shortName(type)) + (supported.includes(type) ? '' : '†')
    const missing = heat.filter((type) => !isOurs(type)).map(mark)
    return [ours.length > 0 ? `[${name}](${pageOf(name)})` : name, ...counts([service]), missing.join(', ')]
  })
  const headings = [
    'Service',
    'Supported in Heat 19',
    'Retired† or newer',
    'Not run on a real cloud',
    'Not implemented',
  ]
  return table(headings, [...rows, ['**All**', ...counts(all), '']])
}

function indexPage(all: readonly Service[]): string {
  return blocks(
    '# Resource types',
    INTRODUCTION,
    table(['On change', 'Meaning'], CHANGES),
    '## Coverage',
    'A template that uses a type that is not implemented fails validation, with a message that says so.',
    coverage(all),
    '† Heat 19 marks it deprecated, hidden or unsupported.',
  )
}

function servicePage({ name, ours }: Service): string {
  const contents = ours.map((type) => `[${shortName(type.name)}](#${anchor(type.name)})`).join(' · ')
  return blocks(`# ${name} resource types`, `[All services](README.md) · ${contents}`, ...ours.map(typeSection))
}

/** The text of every file in docs/resources, by name. */
export function resourcePages(): Map<string, string> {
  const all = services()
  const served = all.filter(({ ours }) => ours.length > 0)
  const pages = [
    ['README.md', indexPage(all)] as const,
    ...served.map((service) => [pageOf(service.name), servicePage(service)] as const),
  ]
  return new Map(pages.map(([name, text]) => [name, `${HEADER}\n\n${text}\n`]))
}
