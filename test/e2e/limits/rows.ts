import { randomBytes } from 'node:crypto'
import type { RequestListener } from 'node:http'
import { gzipSync } from 'node:zlib'
import type { SpecInput } from '../../../src/api/spec.ts'
import { tarGzOf, tarOf } from '../../integration/sources/tar.ts'

const KIB = 1024
const MIB = 1024 * KIB

/** What a row may set up for its stack. */
export interface Surroundings {
  /** Gives the URL. A text or bytes are also served at every path below it. */
  serve(page: string | Buffer | RequestListener): string
  /** Gives the source that names it. */
  configMap(text: string): Promise<SpecInput['template']>
  /** A cloud that answers the first list of networks in pages of these sizes. */
  cloud(pageBytes: readonly number[]): Promise<SpecInput['cloud']>
  /** Makes other stacks in the namespace, and waits until they are Ready. */
  neighbours(count: number): Promise<void>
}

export type Side = 'under' | 'over'

export interface Row extends Readonly<Record<Side, number>> {
  /** The words of the docs that it tries. */
  readonly states: readonly string[]
  /** A part of the Ready condition's message for the size `over`. */
  readonly refusal: string
  /** The sides that take more than about a second, and run only with MEMORY_EXTREMES. */
  readonly costly?: readonly Side[]
  /** Several specs are applied one after another, and only the last may be refused. */
  spec(size: number, around: Surroundings): SpecInput | SpecInput[] | Promise<SpecInput>
}

const BOTH = ['under', 'over'] as const
const HEADER = 'heat_template_version: 2021-04-16\n'
const FILE = { get_file: 'file' }

const hot = (body: object) => JSON.stringify({ heat_template_version: '2021-04-16', ...body })
const times = <T>(length: number, each: (index: number) => T) => Array.from({ length }, (_, index) => each(index))
const named = <T>(count: number, each: (index: number) => T) =>
  Object.fromEntries(times(count, (index) => [`n${index}`, each(index)]))
const value = (of: unknown) => ({ type: 'OS::Heat::Value', properties: { value: of } })
const group = (count: number, member: object) => ({
  type: 'OS::Heat::ResourceGroup',
  properties: { count, resource_def: member },
})
const stack = (body: object, more: Partial<SpecInput> = {}) => ({ template: { inline: hot(body) }, ...more })
const holding = (of: unknown, more?: Partial<SpecInput>) => stack({ resources: { it: value(of) } }, more)
const yamlHolding = (text: string) => `${HEADER}resources: {it: {type: OS::Heat::Value, properties: {value: ${text}}}}`
const withFile = (url: string) => ({ files: { file: { url } } })
/** Text that hardly compresses. */
const noise = (bytes: number) => randomBytes(bytes).toString('base64').slice(0, bytes)
const padded = (text: string, bytes: number) => text.padEnd(bytes, `#${' '.repeat(78)}\n`)
const archived = (url: string) => ({ template: { file: 'main' }, filesFrom: [{ archive: { url } }] })
const zeros = (bytes: number) => named(Math.ceil(bytes / MIB), (n) => Buffer.alloc(Math.min(MIB, bytes - n * MIB)))

/** Each search costs a little over 10,000 steps. */
function searching(searches: readonly number[], more: object = {}) {
  const search = { contains: [0, { get_param: 'list' }] }
  return stack({
    parameters: { list: { type: 'json', default: times(20_000, () => 0) } },
    resources: { ...named(searches.length, (n) => value(times(searches[n]!, () => search))), ...more },
  })
}

/** JSON spells a control character in six bytes, so a revision can be large although its input is allowed. */
function revisionOf(bytes: number, edition: number, { serve }: Surroundings) {
  const url = serve('\u0001'.repeat(bytes / 6 / 4))
  return holding(edition, { files: named(4, (n) => ({ url: `${url}/${n}` })) })
}

const ONE_TEXT = {
  states: ['`templateBytes` | 4 MiB', '4 MiB (`--max-template-bytes`) each'],
  under: 4 * MIB,
  over: 4 * MIB + 1,
  refusal: 'larger than 4194304 bytes (--max-template-bytes)',
}

const NETWORK = { resources: { it: { type: 'OS::Neutron::Net' } } }

export const ROWS: Readonly<Record<string, Row>> = {
  'the bytes of a template': {
    ...ONE_TEXT,
    costly: ['under'],
    spec: (bytes, { serve }) => ({ template: { url: serve(padded(HEADER, bytes)) } }),
  },
  'the bytes of an environment': {
    ...ONE_TEXT,
    costly: ['under'],
    spec: (bytes, { serve }) => stack({}, { environments: [{ url: serve(padded('parameters: {}\n', bytes)) }] }),
  },
  'the bytes of a file': {
    ...ONE_TEXT,
    costly: ['under'],
    spec: (bytes, { serve }) => holding(FILE, withFile(serve(noise(bytes)))),
  },
  'thousands of values through aliases': {
    states: ['`aliasNodes` | 1,000,000'],
    under: 999,
    over: 1000,
    refusal: '(aliasNodes,',
    costly: ['under'],
    spec: (count) => ({
      template: { inline: yamlHolding(`[&a [${times(999, () => 0).join()}]${', *a'.repeat(count - 1)}]`) },
    }),
  },
  'levels of nested templates': {
    states: ['`nestingDepth` | 16'],
    under: 16,
    over: 17,
    refusal: '(nestingDepth,',
    spec(levels) {
      const level = (n: number) => ({ inline: hot(n < levels ? { resources: { it: { type: `${n + 1}.yaml` } } } : {}) })
      return { template: level(0), files: Object.fromEntries(times(levels, (n) => [`${n + 1}.yaml`, level(n + 1)])) }
    },
  },
  resources: {
    states: ['`resources` | 30,000'],
    under: 30_000,
    over: 30_001,
    refusal: '(resources,',
    costly: ['under'],
    spec: (count) => stack({ resources: { group: group(count - 1, value('%index%')) } }),
  },
  'the items of a repeat': {
    states: ['`repeatItems` | 100,000'],
    under: 100_000,
    over: 100_001,
    refusal: '(repeatItems,',
    costly: ['under'],
    spec(items) {
      const first = items % 10 === 0 ? 10 : 11
      return holding({
        repeat: { for_each: { A: times(first, String), B: times(items / first, String) }, template: 'A-B' },
      })
    },
  },
  "the bytes of a function's result": {
    states: ['`valueBytes` | 16 MiB'],
    under: 16 * MIB - KIB,
    over: 16 * MIB + KIB,
    refusal: '(valueBytes,',
    costly: BOTH,
    spec: (bytes, { serve }) => holding({ list_join: ['', times(16, () => FILE)] }, withFile(serve(noise(bytes / 16)))),
  },
  'the bytes of all outputs': {
    states: [],
    under: 16 * MIB - KIB,
    over: 16 * MIB + KIB,
    refusal: '(valueBytes,',
    costly: BOTH,
    spec: (bytes, { serve }) =>
      stack({ outputs: named(32, () => ({ value: FILE })) }, withFile(serve(noise(bytes / 32)))),
  },
  'the bytes of text through aliases': {
    states: [],
    under: 16 * MIB - KIB,
    over: 16 * MIB + KIB,
    refusal: '(valueBytes,',
    costly: ['under'],
    spec: (bytes) => ({ template: { inline: yamlHolding(`[&a "${noise(bytes / 64)}"${', *a'.repeat(63)}]`) } }),
  },
  'members with 45 KiB each': {
    states: ['`stackBytes` | 64 MiB'],
    under: 1360,
    over: 1390,
    refusal: '(stackBytes,',
    costly: BOTH,
    spec: (count) => stack({ resources: { group: group(count, value(`${noise(45 * KIB)}%index%`)) } }),
  },
  'the bytes from ConfigMaps': {
    states: ['may use half as much'],
    under: 32 * MIB - 64 * KIB,
    over: 32 * MIB + 64,
    refusal: 'half of the limit of 67108864 bytes (stackBytes,',
    costly: ['under'],
    async spec(bytes, { configMap }) {
      const source = await configMap(noise(bytes / 64))
      return stack({}, { files: named(64, () => source) })
    },
  },
  'the bytes of three revisions': {
    states: ['`stateBytes` | 160 MiB'],
    under: 159 * MIB,
    over: 162 * MIB,
    refusal: 'it would be past the limit of 167772160 bytes (stateBytes,',
    costly: BOTH,
    spec: (bytes, around) => times(3, (edition) => revisionOf(bytes / 3, edition, around)),
  },
  'the bytes of one document of state': {
    states: ['One document may have half'],
    under: 80 * MIB - 4 * KIB,
    over: 80 * MIB + KIB,
    refusal: 'half of the limit of 167772160 bytes (stateBytes,',
    costly: BOTH,
    spec: (bytes, around) => revisionOf(bytes, 0, around),
  },
  // Each letter doubles the time. The sizes are far apart, because where 200 ms lies depends on the processor.
  'letters for a pattern that backtracks': {
    states: ['`regexMillis` | 200'],
    under: 16,
    over: 40,
    refusal: '(regexMillis,',
    spec: (letters) =>
      stack({
        parameters: {
          text: { type: 'string', default: 'a'.repeat(letters), constraints: [{ allowed_pattern: '(a+)+\\1b|a+' }] },
        },
      }),
  },
  'searches in one expression': {
    states: ['`expressionSteps` | 1,500,000'],
    under: 149,
    over: 150,
    refusal: '(expressionSteps,',
    spec: (count) => searching([count]),
  },
  'searches in a stack of 200 resources': {
    states: ['`totalSteps` | 2,500,000, plus 250 per resource'],
    under: 252,
    over: 256,
    refusal: '(totalSteps,',
    spec: (count) =>
      searching([125, count - 125], Object.fromEntries(times(198, (n) => [`rest${n}`, { type: 'OS::Heat::None' }]))),
  },
  'the items of a yaql collection': {
    states: ['`yaqlIterators` | 200'],
    under: 200,
    over: 201,
    refusal: '(yaqlIterators,',
    spec: (count) => holding({ yaql: { expression: `range(${count}).sum()`, data: {} } }),
  },
  'the bytes of a yaql value': {
    states: ['`yaqlMemory` | 10,000'],
    under: 10_000,
    over: 10_001,
    refusal: '(yaqlMemory,',
    // An empty text has 49 bytes in Python.
    spec: (bytes) => holding({ yaql: { expression: `'x' * ${bytes - 49}`, data: {} } }),
  },
  'levels of lists and maps': {
    states: ['lists and maps nest 200 deep'],
    under: 200,
    over: 201,
    refusal: 'the limit of 200 levels',
    spec: (levels) => ({ template: { inline: yamlHolding('['.repeat(levels - 4) + ']'.repeat(levels - 4)) } }),
  },
  'conditions that name each other': {
    states: ['that they name 500 deep'],
    under: 495,
    over: 501,
    refusal: 'conditions nest past the limit of 500',
    spec: (count) =>
      stack({
        conditions: named(count + 1, (n) => (n < count ? { not: `n${n + 1}` } : true)),
        resources: { it: value({ if: ['n0', 'yes', 'no'] }) },
      }),
  },
  'the digits of an integer': {
    states: ['at most 4,300 digits'],
    under: 4300,
    over: 4301,
    refusal: 'over 4300 digits',
    spec: (digits) => ({ template: { inline: yamlHolding('7'.repeat(digits)) } }),
  },
  'lines of 204 bytes in a CloudConfig': {
    states: ['renders at most 16 MiB'],
    under: 82_000,
    over: 82_500,
    refusal: 'the document is past the limit of 16777216 bytes',
    costly: BOTH,
    spec(lines) {
      const indented = times(101, String).reduce<object>(
        (inner) => ({ a: inner }),
        times(lines, () => 0),
      )
      return stack({ resources: { it: { type: 'OS::Heat::CloudConfig', properties: { cloud_config: indented } } } })
    },
  },
  'the bytes of a MultipartMime': {
    states: [],
    under: 16 * MIB - 16 * KIB,
    over: 16 * MIB + KIB,
    refusal: 'the parts together are past the limit of 16777216 bytes',
    costly: BOTH,
    spec(bytes, { serve }) {
      const part = { type: 'OS::Heat::SoftwareConfig', properties: { config: FILE } }
      const parts = times(32, () => ({ config: { get_resource: 'part' } }))
      const it = { type: 'OS::Heat::MultipartMime', properties: { parts } }
      return stack({ resources: { part, it } }, withFile(serve(noise(bytes / 32))))
    },
  },
  "the bytes of a cloud's answer": {
    states: ['32 MiB each'],
    under: 32 * MIB,
    over: 32 * MIB + 1,
    refusal: '33554432 bytes',
    costly: BOTH,
    spec: async (bytes, { cloud }) => stack(NETWORK, { cloud: await cloud([bytes]) }),
  },
  "the bytes of a list's pages": {
    states: ['64 MiB being read per namespace'],
    under: 64 * MIB - 64 * KIB,
    over: 64 * MIB + 4,
    refusal: '(--max-namespace-bytes)',
    costly: BOTH,
    spec: async (bytes, { cloud }) => stack(NETWORK, { cloud: await cloud(times(4, () => bytes / 4)) }),
  },
  'the seconds of a download': {
    states: ['30 seconds'],
    under: 27,
    over: 33,
    refusal: 'it took more than 30s',
    costly: BOTH,
    spec: (seconds, { serve }) => ({
      template: { url: serve((_, response) => void setTimeout(() => response.end(HEADER), seconds * 1000)) },
    }),
  },
  redirects: {
    states: ['5 redirects'],
    under: 5,
    over: 6,
    refusal: 'redirects more than 5 times',
    spec(count, { serve }) {
      const before = (location: string) => serve((_, response) => void response.writeHead(302, { location }).end())
      return { template: { url: times(count, String).reduce(before, serve(HEADER)) } }
    },
  },
  'downloaded files': {
    states: ['1,000 files'],
    under: 1000,
    over: 1001,
    refusal: 'at most 1000 files',
    costly: BOTH,
    spec(count, { serve }) {
      const url = serve('text')
      return holding(times(count, (n) => ({ get_file: `${url}/${n}` })))
    },
  },
  "the bytes of a stack's downloads": {
    states: ['eight times that size'],
    under: 32 * MIB,
    over: 32 * MIB + 16,
    refusal: '33554432 bytes (8 times --max-template-bytes)',
    costly: BOTH,
    spec(bytes, { serve }) {
      const url = serve(noise(bytes / 16))
      return stack({}, { files: named(16, (n) => ({ url: `${url}/${n}` })) })
    },
  },
  'the bytes of an archive and its files': {
    states: ['a namespace 64 MiB', "the namespace's 64 MiB"],
    under: 64 * MIB - 256 * KIB,
    over: 64 * MIB,
    refusal: '(--max-namespace-bytes)',
    costly: BOTH,
    spec(bytes, { serve }) {
      const random = named(20, () => randomBytes(MIB))
      const rest = Object.values(zeros(bytes - 40 * MIB)).map((body, n) => [`zeros/${n}`, body])
      return archived(serve(tarGzOf({ main: HEADER, ...random, ...Object.fromEntries(rest) })))
    },
  },
  'the bytes of an archive': {
    states: ['all that its stack may download, 32 MiB'],
    under: 32 * MIB - 32 * KIB,
    over: 32 * MIB,
    refusal: '33554432 bytes (8 times --max-template-bytes)',
    costly: BOTH,
    spec: (bytes, { serve }) =>
      archived(serve(tarOf(Object.entries({ main: HEADER, ...zeros(bytes) }).map(([path, body]) => ({ path, body }))))),
  },
  'the bytes that an archive unpacks to': {
    states: ['unpack to 64 MiB'],
    under: 64 * MIB - 64 * KIB,
    over: 64 * MIB + 1,
    refusal: '(stackBytes,',
    costly: BOTH,
    // A file that is too large to use is not kept, so the namespace's limit is not reached first.
    spec: (bytes, { serve }) => archived(serve(tarGzOf({ main: HEADER, unused: Buffer.alloc(bytes) }))),
  },
  'the entries of an archive': {
    states: ['50,000 entries'],
    under: 50_000,
    over: 50_001,
    refusal: 'more than 50000 entries',
    costly: BOTH,
    spec: (count, { serve }) =>
      archived(
        serve(gzipSync(tarOf([{ path: 'main', body: HEADER }, ...times(count - 1, (n) => ({ path: `${n}` }))]))),
      ),
  },
  // Last, because the neighbours stay.
  'the stacks of a namespace': {
    states: ['2,500 per namespace'],
    under: 2500,
    over: 2501,
    refusal: '(--max-stacks-per-namespace)',
    costly: BOTH,
    spec: (count, { neighbours }) => neighbours(count - 1).then(() => stack({})),
  },
}

/** Past these, a request waits for its turn and nothing is refused. They have a test of their own. */
export const WAITS: readonly string[] = ['8 at a time per namespace, out of 32']
