import { isDeepStrictEqual } from 'node:util'
import { Failure } from '../../engine/model/failure.ts'
import { marksSamePath } from '../../engine/model/marker.ts'
import type { ResourceContext } from '../../engine/resource/context.ts'
import type { Change, ChangeMethod, Difference } from '../../engine/resource/resource-type.ts'
import { boolean, map, type Properties, string } from '../../engine/resource/schema.ts'
import { MASK } from '../../hot/value/value.ts'
import { hasStatus } from '../cloud/cloud-failure.ts'
import type { Cloud } from '../cloud/cloud.ts'
import { objectType } from '../common/define.ts'
import { healthFrom } from '../common/health.ts'
import { hasKey } from '../common/marker.ts'
import { problemIf } from '../common/property-rules.ts'
import { isSameName } from '../common/recovery.ts'
import { readData, saveData } from '../common/resource-data.ts'
import { textsOf } from '../common/response.ts'
import { deleteContainer } from './delete.ts'
import { fromWire, headerProblems, type Headers, metaHeaders, toWire } from './headers.ts'
import {
  containerNames,
  head,
  listMarked,
  markedContainers,
  MARKER_HEADER,
  readMarker,
  swift,
  writeMarker,
} from './markers.ts'

const properties = {
  name: string('Defaults to a name made from the stack and the resource.'),
  'X-Container-Read': string('Who may read it, as an access control list.').updatable(),
  'X-Container-Write': string('Who may write to it, as an access control list.').updatable(),
  'X-Container-Meta': map('Its metadata.').default({}).updatable(),
  'X-Account-Meta': map("Metadata to set on the project's account. It outlives the container.").default({}).updatable(),
  PurgeOnDelete: boolean('Whether deleting it also deletes its objects, and their earlier versions.')
    .default(false)
    .updatable(),
}

const HEADER_PROPERTIES = ['X-Container-Read', 'X-Container-Write', 'X-Container-Meta', 'X-Account-Meta'] as const
const WEB_LISTINGS = 'x-container-meta-web-listings'
/** Data key: the headers that an unfinished update may have set. */
const ATTEMPTED = 'attempted headers'

type ContainerProperties = Properties<typeof properties>
type ContainerContext = ResourceContext<Cloud, typeof properties>

function nameOf(context: ContainerContext): string {
  return context.properties.name || context.physicalName.replaceAll('/', '-')
}

/** One that was deleted by hand and made again under its name is someone else's. */
async function readIfOwn(context: ContainerContext): Promise<Headers | undefined> {
  const live = await head(context, context.id)
  return context.foreign || hasKey(live?.[MARKER_HEADER], context.key) ? live : undefined
}

/** The container's headers, by property. */
function headersOf(given: ContainerProperties): [property: string, Headers][] {
  const lists = (['X-Container-Read', 'X-Container-Write'] as const).flatMap((property): [string, Headers][] => {
    const list = given[property]?.trim()
    return list === undefined ? [] : [[property, { [property.toLowerCase()]: list }]]
  })
  return [...lists, ['X-Container-Meta', metaHeaders('container', given['X-Container-Meta'])]]
}

function allHeaders(given: ContainerProperties): Headers {
  return Object.fromEntries(headersOf(given).flatMap(([, headers]) => Object.entries(headers)))
}

/**
 * Swift tidies the spelling of an access control list. Ceph's gateway also sorts it, which matters only among the
 * referrers, and shows Web-Listings only as `true`.
 */
function spelling(name: string, value = ''): string {
  if (name === WEB_LISTINGS) return /^(true|1|yes|on|t|y)$/i.test(value) ? 'true' : ''
  if (name.includes('-meta-')) return value
  const entries = value
    .split(',')
    .map((entry) =>
      entry
        .replaceAll(/\s/g, '')
        .replace(/^\.ref(err?er)?:/, '.r:')
        .replace(/^(\.r:-?)\*(?=.)/, '$1'),
    )
    .filter(Boolean)
  const { referrers = [], users = [] } = Object.groupBy(entries, (entry) =>
    entry.startsWith('.r:') ? 'referrers' : 'users',
  )
  return [...referrers, ...users.toSorted()].join(',')
}

function hasHeaders(wanted: Headers, live: Headers): boolean {
  return Object.entries(wanted).every(([name, value]) => spelling(name, value) === spelling(name, live[name]))
}

function headerDifference(wanted: Headers, live: Headers): Difference | false {
  // Whoever has the key of temporary URLs can read and write every object.
  const show = (headers: Headers): object =>
    Object.fromEntries(
      Object.keys(wanted).map((name) => [
        name,
        name.includes('-temp-url-key') && headers[name] ? MASK : (headers[name] ?? null),
      ]),
    )
  return !hasHeaders(wanted, live) && { wanted: show(wanted), actual: show(live) }
}

async function setAccountMeta(context: ContainerContext): Promise<void> {
  const headers = toWire(metaHeaders('account', context.properties['X-Account-Meta']))
  if (Object.keys(headers).length > 0) await swift(context).raw('POST', [], { headers, idempotent: true })
}

function nameTaken(name: string, message: string): Failure {
  return new Failure('InUse', `The container "${name}" ${message}`, {
    property: 'name',
    hint: 'Choose another name, or adopt it if it belongs to this project.',
    blockedBy: [{ type: 'container', id: name }],
  })
}

/** Ceph's gateway may have one namespace for all projects. It refuses to show another's container, and then to make it. */
async function create(context: ContainerContext): Promise<string> {
  const name = nameOf(context)
  const existing = await headIfVisible(context, name)
  // The same request would change a container that exists, and so take it over.
  if (existing && !hasKey(existing[MARKER_HEADER], context.key)) throw nameTaken(name, 'exists already.')
  // The gateway may refuse that request for a container that an earlier try has made.
  if (existing) return name
  const headers = toWire({ ...allHeaders(context.properties), [MARKER_HEADER]: context.marker })
  await swift(context)
    .raw('PUT', [name], { headers })
    .catch((error: unknown) => {
      throw hasStatus(error, 409) ? nameTaken(name, `belongs to another project. ${error.message}`) : error
    })
  return name
}

function headIfVisible(context: ContainerContext, name: string): Promise<Headers | undefined> {
  return head(context, name).catch((error: unknown) => {
    if (!hasStatus(error, 403)) throw error
    return undefined
  })
}

async function setHeaders(context: ContainerContext, before: ContainerProperties): Promise<void> {
  const post = (headers: Headers): Promise<unknown> =>
    swift(context).raw('POST', [context.id], { headers: toWire(headers), idempotent: true })
  const wanted = allHeaders(context.properties)
  const names = new Set([
    ...Object.keys({ ...allHeaders(before), ...wanted }),
    ...textsOf(readData(context, ATTEMPTED)),
  ])
  await saveData(context, ATTEMPTED, [...names])
  await post({ ...Object.fromEntries([...names].map((name) => [name, ''])), ...wanted })
  // Ceph's gateway keeps serving listings when their header is removed.
  if (names.has(WEB_LISTINGS) && !wanted[WEB_LISTINGS] && (await head(context, context.id))?.[WEB_LISTINGS])
    await post({ [WEB_LISTINGS]: 'false' })
}

/**
 * Heat replaces it for any change. Under a fixed name that would mean deleting it first, objects and all. `PurgeOnDelete`
 * never replaces it, because it is set so that this very container can be deleted.
 */
function classify({ before, after, unknown }: Change<typeof properties>): ChangeMethod | undefined {
  const because = HEADER_PROPERTIES.filter(
    (name) => unknown?.has(name) || !isDeepStrictEqual(before[name], after[name]),
  )
  return after.name || because.length === 0 ? undefined : { action: 'replace', because }
}

export const container = objectType({
  name: 'OS::Swift::Container',
  summary: 'A container for objects in Swift.',
  holdsData: true,
  properties,
  attributes: {
    DomainName: "The host name of Swift's endpoint.",
    RootURL: "The URL of the project's account.",
    WebsiteURL: 'Its URL.',
    ObjectCount: { description: 'How many objects it holds.', live: true },
    BytesUsed: { description: 'How many bytes it holds.', live: true },
    HeadContainer: { description: 'All of its headers.', live: true },
  },

  validate: (given) => [
    ...problemIf(given.name?.includes('/'), 'name', 'The name of a container cannot have a slash in it.'),
    ...problemIf(
      MARKER_HEADER in allHeaders(given),
      'X-Container-Meta',
      'The operator keeps Heatstack-Marker for itself.',
    ),
    ...headersOf(given).flatMap(([property, headers]) => headerProblems(property, headers)),
    ...headerProblems('X-Account-Meta', metaHeaders('account', given['X-Account-Meta'])),
  ],
  classify,
  exclusives: ({ name }) => (name ? [{ key: `container:${name}` }] : []),

  create,
  async find(context) {
    return hasKey((await head(context, nameOf(context)))?.[MARKER_HEADER], context.key) ? [nameOf(context)] : []
  },
  markers: { read: readMarker, write: writeMarker, list: listMarked },
  async recover(context) {
    const { name } = context.properties
    const names = name ? [name] : await containerNames(context, `${context.stack.name}-`)
    const found = await markedContainers(
      context,
      names.filter((each) => isSameName(context, nameOf(context), each)),
    )
    return found.find(({ marker }) => marksSamePath(marker, context.marker))?.id
  },
  completeCreate: setAccountMeta,

  async update(context, { before, changed }) {
    await setHeaders(context, before)
    if (changed.has('X-Account-Meta')) await setAccountMeta(context)
    await saveData(context, ATTEMPTED, undefined)
  },

  async delete(context) {
    const live = await readIfOwn(context)
    if (live) await deleteContainer(context, live, context.properties.PurgeOnDelete)
  },

  async read(context) {
    const live = await readIfOwn(context)
    return live && new Map(Object.entries(live).filter(([name]) => name !== MARKER_HEADER))
  },
  async attribute(context, name, shown) {
    if (name === 'HeadContainer') return shown
    if (name === 'ObjectCount') return shown.get('x-container-object-count') ?? null
    if (name === 'BytesUsed') return shown.get('x-container-bytes-used') ?? null
    const url = await swift(context).url(name === 'WebsiteURL' ? [context.id] : [])
    return name === 'DomainName' ? new URL(url).hostname : url
  },

  async check(context) {
    const live = await readIfOwn(context)
    if (!live) return { kind: 'missing' }
    const account = metaHeaders('account', context.properties['X-Account-Meta'])
    const liveAccount = Object.keys(account).length > 0 ? fromWire((await swift(context).head([])) ?? {}) : {}
    return healthFrom({
      ...Object.fromEntries(
        headersOf(context.properties).map(([property, wanted]) => [property, headerDifference(wanted, live)]),
      ),
      'X-Account-Meta': headerDifference(account, liveAccount),
    })
  },
})
