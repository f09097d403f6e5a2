import { isDeepStrictEqual } from 'node:util'
import { Failure } from '../../engine/model/failure.ts'
import { marksSamePath } from '../../engine/model/marker.ts'
import type { Difference, ResourceContext } from '../../engine/resource/resource-type.ts'
import { boolean, map, type Properties, string } from '../../engine/resource/schema.ts'
import type { Cloud } from '../cloud/cloud.ts'
import { objectType } from '../common/define.ts'
import { healthFrom } from '../common/health.ts'
import { hasKey } from '../common/marker.ts'
import { problemIf } from '../common/property-rules.ts'
import { isSameName } from '../common/recovery.ts'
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
  PurgeOnDelete: boolean('Whether deleting it also deletes its objects.').default(false).updatable(),
}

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

/** Swift tidies the spelling of an access control list. */
function spelling(name: string, value = ''): string {
  if (name.includes('-meta-')) return value
  const entries = value.split(',').map((entry) => entry.replaceAll(/\s/g, '').replace(/^\.ref(err?er)?:/, '.r:'))
  return entries
    .map((entry) => entry.replace(/^(\.r:-?)\*(?=.)/, '$1'))
    .filter(Boolean)
    .join(',')
}

function hasHeaders(wanted: Headers, live: Headers): boolean {
  return Object.entries(wanted).every(([name, value]) => spelling(name, value) === spelling(name, live[name]))
}

function headerDifference(wanted: Headers, live: Headers): Difference | false {
  const actual = Object.fromEntries(Object.keys(wanted).map((name) => [name, live[name] ?? null]))
  return !hasHeaders(wanted, live) && { wanted, actual }
}

async function setAccountMeta(context: ContainerContext): Promise<void> {
  const headers = toWire(metaHeaders('account', context.properties['X-Account-Meta']))
  if (Object.keys(headers).length > 0) await swift(context).raw('POST', [], { headers, idempotent: true })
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
  // Heat replaces it for any change. Under a fixed name that would mean deleting it first, objects and all.
  classify: ({ before, after, changed }) =>
    after.name || isDeepStrictEqual(before, after) ? undefined : { action: 'replace', because: [...changed] },
  exclusives: ({ name }) => (name ? [{ key: `container:${name}` }] : []),

  async create(context) {
    const name = nameOf(context)
    const existing = await head(context, name)
    // The same request would change a container that exists, and so take it over.
    if (existing && !hasKey(existing[MARKER_HEADER], context.key)) {
      throw new Failure('InUse', `The container "${name}" exists already.`, {
        property: 'name',
        hint: 'Choose another name, or adopt it.',
        blockedBy: [{ type: 'container', id: name }],
      })
    }
    const headers = toWire({ ...allHeaders(context.properties), [MARKER_HEADER]: context.marker })
    await swift(context).raw('PUT', [name], { headers })
    return name
  },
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
    const removed = Object.fromEntries(Object.keys(allHeaders(before)).map((name) => [name, '']))
    const headers = toWire({ ...removed, ...allHeaders(context.properties) })
    await swift(context).raw('POST', [context.id], { headers, idempotent: true })
    if (changed.has('X-Account-Meta')) await setAccountMeta(context)
  },

  async delete(context) {
    if (await readIfOwn(context)) await deleteContainer(context, context.properties.PurgeOnDelete)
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
