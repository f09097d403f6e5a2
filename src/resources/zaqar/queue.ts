import { isDeepStrictEqual } from 'node:util'
import type { ResourceContext } from '../../engine/resource/context.ts'
import type { MarkedObject } from '../../engine/resource/resource-type.ts'
import { map, string } from '../../engine/resource/schema.ts'
import type { JsonObject } from '../../hot/value/plain.ts'
import { objectIn } from '../../openstack/http/fields.ts'
import { hasStatus } from '../cloud/cloud-failure.ts'
import type { Cloud } from '../cloud/cloud.ts'
import { objectType } from '../common/define.ts'
import { healthFrom } from '../common/health.ts'
import type { HookContext } from '../common/hook-context.ts'
import { hasKey, MARKER_KEY, markerInMetadata, markMetadata, withoutCopies } from '../common/marker.ts'
import { nameTaken } from '../common/name-taken.ts'
import { problemIf } from '../common/property-rules.ts'
import { readData, saveData } from '../common/resource-data.ts'
import { textOf, textsOf } from '../common/response.ts'
import { templateView } from '../common/shown.ts'
import { plainProperties } from '../rest/request-body.ts'
import { QUEUE_NAME, zaqar } from './api.ts'

const JSON_PATCH = { 'content-type': 'application/openstack-messaging-v2.0-json-patch' }
/** Data key: the keys of the metadata that an unfinished update may have set. */
const ATTEMPTED_KEYS = 'keys of metadata'

const properties = {
  name: string('Defaults to a name made from the stack and the resource.').length({ max: 64 }),
  metadata: map("Its metadata. Keys that begin with an underscore are Zaqar's settings.").updatable(),
}

type QueueContext = ResourceContext<Cloud, typeof properties>

function nameOf({ properties: { name }, physicalName }: QueueContext): string {
  return name || physicalName.replaceAll(/[^\w.-]/g, '-').slice(-64)
}

function metadataOf(given: QueueContext['properties']): JsonObject {
  return objectIn(plainProperties(given).metadata)
}

/** For a queue that does not exist, Zaqar gives its default settings and no 404. */
function readMetadata(context: HookContext, name: string): Promise<JsonObject> {
  return zaqar(context).get(['queues', name])
}

async function exists(context: HookContext, name: string, metadata: JsonObject): Promise<boolean> {
  if (Object.keys(metadata).some((key) => !key.startsWith('_'))) return true
  return (await zaqar(context).list(['queues'], 'queues')).some((each) => each.name === name)
}

/**
 * One that was deleted by hand and made again under its name is someone else's. Any name can be adopted, since Zaqar
 * makes a queue on first use and Heat leaves that to it.
 */
async function readIfOwn(context: HookContext): Promise<JsonObject | undefined> {
  const metadata = await readMetadata(context, context.id)
  return context.foreign || hasKey(markerInMetadata(metadata), context.key) ? metadata : undefined
}

/** Zaqar refuses to remove a key twice, so a repeat must begin with a new read. */
async function patchMetadata(context: HookContext, set: JsonObject, removed: readonly string[]): Promise<void> {
  const path = (key: string): string => `/metadata/${key.replaceAll('~', '~0').replaceAll('/', '~1')}`
  const changes = [
    ...removed.map((key) => ({ op: 'remove', path: path(key) })),
    ...Object.entries(set).map(([key, value]) => ({ op: 'add', path: path(key), value })),
  ]
  if (changes.length > 0)
    await zaqar(context).patch(['queues', context.id], changes, { headers: JSON_PATCH, once: removed.length > 0 })
}

async function writeMarker(context: HookContext, marker: string | undefined): Promise<void> {
  if (markerInMetadata(await readMetadata(context, context.id)) === marker) return
  if (marker === undefined) return patchMetadata(context, {}, [MARKER_KEY])
  const marked = markMetadata({}, marker)
  await patchMetadata(context, marked, []).catch(async (error: unknown) => {
    if (!hasStatus(error, 404)) throw error
    if (context.foreign) await zaqar(context).put(['queues', context.id], marked)
  })
}

async function listMarked(context: HookContext): Promise<MarkedObject[]> {
  const queues = await zaqar(context).list(['queues'], 'queues', { query: { detailed: true }, shared: true })
  const marked = queues.flatMap(({ name, metadata }) => {
    const marker = markerInMetadata(metadata)
    return marker === undefined ? [] : [{ id: textOf(name), name: textOf(name), marker }]
  })
  return withoutCopies(marked)
}

export const queue = objectType({
  name: 'OS::Zaqar::Queue',
  summary: 'A queue of messages in Zaqar.',
  holdsData: true,
  properties,
  attributes: {
    href: 'Its URL.',
    queue_id: { description: 'Its name, which `get_resource` gives too.', support: 'HIDDEN' },
  },
  validate: ({ name, metadata }) => [
    ...problemIf(name && !QUEUE_NAME.pattern.test(name), 'name', `The name of a queue has ${QUEUE_NAME.rule}.`),
    ...problemIf(metadata?.has(MARKER_KEY), 'metadata', `The operator keeps ${MARKER_KEY} for itself.`),
  ],
  exclusives: ({ name }) => (name ? [{ key: `queue:${name}` }] : []),

  // The same request succeeds, and changes nothing, if the queue exists.
  async create(context) {
    const name = nameOf(context)
    await zaqar(context).put(['queues', name], markMetadata(metadataOf(context.properties), context.marker))
    return name
  },
  async prepare(context) {
    const name = nameOf(context)
    if (context.properties.name && (await exists(context, name, await readMetadata(context, name))))
      throw nameTaken('queue', name)
    return {}
  },
  async completeCreate(context) {
    if (!(await readIfOwn(context))) throw nameTaken('queue', context.id)
  },
  async find(context) {
    const marker = markerInMetadata(await readMetadata(context, nameOf(context)))
    return hasKey(marker, context.key) ? [nameOf(context)] : []
  },
  markers: {
    read: async (context) => markerInMetadata(await readMetadata(context, context.id)),
    write: writeMarker,
    list: listMarked,
  },

  async update(context, { before }) {
    const wanted = metadataOf(context.properties)
    const stated = Object.keys({ ...metadataOf(before), ...wanted })
    const own = [...new Set([...stated, ...textsOf(readData(context, ATTEMPTED_KEYS))])]
    await saveData(context, ATTEMPTED_KEYS, own)
    const live = await readMetadata(context, context.id)
    const removed = own.filter((key) => Object.hasOwn(live, key) && !Object.hasOwn(wanted, key))
    await patchMetadata(context, wanted, removed)
    await saveData(context, ATTEMPTED_KEYS, undefined)
  },

  async delete(context) {
    if (await readIfOwn(context)) await zaqar(context).delete(['queues', context.id])
  },

  async read(context) {
    const metadata = await readIfOwn(context)
    return metadata && templateView({ metadata })
  },
  attribute: (context, name) => (name === 'href' ? zaqar(context).url(['queues', context.id]) : context.id),

  async check(context) {
    const live = await readIfOwn(context)
    if (!live || !(await exists(context, context.id, live))) return { kind: 'missing' }
    const wanted = metadataOf(context.properties)
    // Zaqar shows its default for a setting that is zero, false or null.
    const keys = Object.keys(wanted).filter((key) => wanted[key] || !key.startsWith('_'))
    const actual = Object.fromEntries(keys.map((key) => [key, live[key] ?? null]))
    return healthFrom({ metadata: keys.some((key) => !isDeepStrictEqual(wanted[key], actual[key])) && { actual } })
  },
})
