import { isDeepStrictEqual } from 'node:util'
import { Failure } from '../../engine/model/failure.ts'
import { marksSamePath } from '../../engine/model/marker.ts'
import type { ResourceContext } from '../../engine/resource/context.ts'
import type { Change, ChangeMethod } from '../../engine/resource/resource-type.ts'
import { boolean, map, type Properties, string } from '../../engine/resource/schema.ts'
import { hasStatus } from '../cloud/cloud-failure.ts'
import type { Cloud } from '../cloud/cloud.ts'
import { objectType } from '../common/define.ts'
import { healthFrom } from '../common/health.ts'
import { hasKey } from '../common/marker.ts'
import { problemIf } from '../common/property-rules.ts'
import { isSameName } from '../common/recovery.ts'
import { readData, saveData } from '../common/resource-data.ts'
import { textsOf } from '../common/response.ts'
import { headerDifference } from './comparison.ts'
import { deleteContainer } from './delete.ts'
import { fromWire, headerProblems, type Headers, metaHeaders, toWire, WEB_LISTINGS } from './headers.ts'
import {
  containerNames,
  head,
  listMarked,
  markedContainers,
  MARKER_HEADER,
  readMarker,
  requireAccount,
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
/**
 * Ceph's gateway keeps these settings in force when their headers are removed, and refuses an empty list of origins.
 * So each first gets a value that turns it off.
 */
const TURNED_OFF: Headers = {
  [WEB_LISTINGS]: 'false',
  'x-container-meta-access-control-allow-origin': 'https://none.invalid',
}
/** Data key: the headers that an unfinished update may have set. */
const ATTEMPTED = 'attempted headers'
/** Data key: the headers that the cloud took and does not show. */
const HIDDEN = 'hidden headers'
const QUOTAS = ['x-container-meta-quota-bytes', 'x-container-meta-quota-count']

type ContainerProperties = Properties<typeof properties>
type ContainerContext = ResourceContext<Cloud, typeof properties>

function nameOf(context: ContainerContext): string {
  return context.properties.name || context.physicalName.replaceAll('/', '-')
}

/** One that was deleted by hand and made again under its name is someone else's. */
async function readIfOwn(context: ContainerContext): Promise<Headers | undefined> {
  const live = await head(context, context.id)
  if (!live) await requireAccount(context, context.id)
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

async function setAccountMeta(context: ContainerContext): Promise<void> {
  const headers = toWire(metaHeaders('account', context.properties['X-Account-Meta']))
  if (Object.keys(headers).length > 0) await swift(context).raw('POST', [], { headers, idempotent: true })
}

/** Ceph 16's gateway enforces a container's quota and never shows it. Later ones do, so there its absence is drift. */
async function noteHiddenQuotas(context: ContainerContext): Promise<void> {
  const wanted = allHeaders(context.properties)
  const stated = QUOTAS.filter((name) => wanted[name])
  const live = stated.length > 0 ? await head(context, context.id) : undefined
  const hidden = stated.filter((name) => live && !live[name])
  if (!isDeepStrictEqual(hidden, textsOf(readData(context, HIDDEN)))) await saveData(context, HIDDEN, hidden)
}

function nameTaken(name: string, message: string): Failure {
  return new Failure('InUse', `The container "${name}" ${message}`, {
    property: 'name',
    hint: 'Choose another name, or adopt it if it belongs to this project.',
    blockedBy: [{ type: 'container', id: name }],
  })
}

function explainInvalid(error: unknown): never {
  if (!hasStatus(error, 400) || error.code !== 'InvalidArgument') throw error
  throw new Failure('Rejected', error.message, {
    ...error.details,
    hint: "Ceph's gateway does not say which header is invalid. Check the access lists, and that each quota is a whole number.",
  })
}

async function create(context: ContainerContext): Promise<string> {
  const name = nameOf(context)
  const existing = await head(context, name)
  // The same request would change a container that exists, and so take it over.
  if (existing && !hasKey(existing[MARKER_HEADER], context.key)) throw nameTaken(name, 'exists already.')
  // Ceph's gateway may refuse that request for a container that an earlier try has made.
  if (existing) return name
  const stated = Object.entries(allHeaders(context.properties)).filter(([, value]) => value !== '')
  const headers = toWire({ ...Object.fromEntries(stated), [MARKER_HEADER]: context.marker })
  try {
    await swift(context).raw('PUT', [name], { headers })
  } catch (error) {
    if (hasStatus(error, 404)) await requireAccount(context, name)
    if (!hasStatus(error, 409)) explainInvalid(error)
    // If the request was repeated after it got no answer, the container may be its own work.
    if (error.details.uncertain) throw error
    throw nameTaken(name, `belongs to another project. ${error.message}`)
  }
  return name
}

async function setHeaders(context: ContainerContext, before: ContainerProperties): Promise<void> {
  const post = (headers: Headers): Promise<unknown> =>
    swift(context)
      .raw('POST', [context.id], { headers: toWire(headers), idempotent: true })
      .catch(explainInvalid)
  const wanted = allHeaders(context.properties)
  const names = new Set([
    ...Object.keys({ ...allHeaders(before), ...wanted }),
    ...textsOf(readData(context, ATTEMPTED)),
  ])
  await saveData(context, ATTEMPTED, [...names])
  await post(Object.fromEntries([...names].map((name) => [name, wanted[name] || (TURNED_OFF[name] ?? '')])))
  const turnedOff = [...names].filter((name) => !wanted[name] && name in TURNED_OFF)
  if (turnedOff.length > 0)
    await post(Object.fromEntries(turnedOff.map((name) => [name.replace('x-', 'x-remove-'), 'true'])))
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
  async completeCreate(context) {
    await noteHiddenQuotas(context)
    await setAccountMeta(context)
  },

  async update(context, { before, changed }) {
    await setHeaders(context, before)
    await noteHiddenQuotas(context)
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
    const hidden = textsOf(readData(context, HIDDEN))
    const assumed = Object.entries(allHeaders(context.properties)).filter(([name]) => hidden.includes(name))
    const actual = { ...Object.fromEntries(assumed), ...live }
    return healthFrom({
      ...Object.fromEntries(
        headersOf(context.properties).map(([property, wanted]) => [property, headerDifference(wanted, actual)]),
      ),
      'X-Account-Meta': headerDifference(account, liveAccount),
    })
  },
})
