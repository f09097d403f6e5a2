import type { ResourceType } from '../../src/engine/resource/resource-type.ts'
import { catalogue } from '../../src/resources/catalogue.ts'
import { NEWEST_HEAT } from '../../test/conformance/heat-types.ts'
import { anchor, blocks, code, prose, table } from './markdown.ts'
import { typeSection } from './type-section.ts'

const HEADER = '<!-- Generated from src/resources by `npm run generate`. -->'
const INTRODUCTION = `Each page is generated from the schemas that validation and updates use. Every type also has the attribute
\`show\`. A constraint such as \`glance.image\` takes a name or an id, which is checked against the cloud before anything is
created. [compatibility.md](../compatibility.md) lists the deliberate differences from Heat.`
const COVERAGE = `The table counts the types that Heat supports after its release 26.0.0
([how they were recorded](../../test/conformance/README.md#resource-types-newestjson)). A type has run on a real service if its
row in the catalogue suite has passed on [the lab](../../testbed/lab/README.md), whose back ends are fake.`
const CHANGES = [
  ['update', 'The object changes in place.'],
  ['replace', 'A new object is made, and the old one is deleted last.'],
  ['refuse', 'The update fails.'],
]

/** `supported` are the names of the types that the newest Heat marks so. */
interface Service {
  readonly name: string
  readonly ours: readonly ResourceType<never>[]
  readonly supported: readonly string[]
}

function serviceOf(type: string): string {
  return type.startsWith('AWS::') ? 'AWS' : (type.split('::')[1] ?? type)
}

const pageOf = (service: string): string => `${service.toLowerCase()}.md`
const shortName = (type: string): string => type.replace(/^OS::\w+::|^AWS::/, '')
const isSupported = (type: string): boolean => NEWEST_HEAT.get(type)?.support.status === 'SUPPORTED'
const marked = (type: string): string => code(type) + (isSupported(type) ? '' : '†')

function services(): Service[] {
  const names = [...new Set([...NEWEST_HEAT.keys(), ...catalogue.types.keys()])].toSorted()
  return [...Map.groupBy(names, serviceOf)].map(([name, types]) => ({
    name,
    ours: types.flatMap((type) => catalogue.types.get(type) ?? []),
    supported: types.filter(isSupported),
  }))
}

function counts(all: readonly Service[]): string[] {
  const supported = all.flatMap((service) => service.supported)
  const ours = all.flatMap((service) => service.ours)
  const covered = ours.filter(({ name }) => isSupported(name))
  const run = covered.filter(({ notRun }) => notRun === undefined)
  return [supported.length, covered.length, run.length, ours.length - covered.length].map(String)
}

function coverage(all: readonly Service[]): string {
  const rows = all
    .filter(({ ours, supported }) => ours.length + supported.length > 0)
    .map((service) => {
      const { name, ours } = service
      return [ours.length > 0 ? `[${name}](${pageOf(name)})` : name, ...counts([service])]
    })
  const headings = ['Service', 'Heat supports', 'Implemented', 'Run on a real service', 'Others implemented†']
  return table(headings, [...rows, ['**All**', ...counts(all)]])
}

/** One row for all the types that share a reason. */
function reasonTable(heading: string, reasons: Iterable<readonly [type: string, reason: string]>): string {
  const sorted = [...reasons].toSorted(([a], [b]) => (a < b ? -1 : 1))
  const rows = [...Map.groupBy(sorted, ([, reason]) => reason)].map(([reason, types]) => [
    types.map(([type]) => marked(type)).join(', '),
    prose(reason.charAt(0).toUpperCase() + reason.slice(1)),
  ])
  return table(['Types', heading], rows)
}

function indexPage(all: readonly Service[]): string {
  const notRun = [...catalogue.types].flatMap(([name, type]) => (type.notRun ? [[name, type.notRun] as const] : []))
  return blocks(
    '# Resource types',
    INTRODUCTION,
    table(['On change', 'Meaning'], CHANGES),
    '## Coverage',
    COVERAGE,
    coverage(all),
    '† Heat marks these types deprecated, hidden or unsupported, so the other columns do not count them.',
    '## Types that are refused',
    'A template that uses one of these fails validation, with the reason.',
    reasonTable('Reason', catalogue.missing),
    '## Types that have not run on a real service',
    reasonTable('What was not run', notRun),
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
