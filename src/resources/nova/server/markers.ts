import { isRetentionNote, parseMarker } from '../../../engine/model/marker.ts'
import type { ResourceContext } from '../../../engine/resource/context.ts'
import type { MarkedObject, Markers } from '../../../engine/resource/resource-type.ts'
import { objectsIn } from '../../../openstack/http/fields.ts'
import type { Cloud, ListOptions } from '../../cloud/cloud.ts'
import { hasStatus } from '../../cloud/cloud-failure.ts'
import { hasKey, MARKER_KEY } from '../../common/marker.ts'
import {
  GONE_STATUSES,
  nova,
  retryWhileBusy,
  parseServer,
  readServer,
  type Server,
  unknownStateFailure,
} from '../../clients/nova.ts'
import { idOf } from '../../common/response.ts'
import { unmarkOwnPorts } from './ports.ts'
import type { ServerContext, ServerSchema } from './schema.ts'

/** The random end of a physical name. */
const SUFFIX = 12

/** After a rebuild, its token follows the marker. */
function markerOf(server: Server): string | undefined {
  return server.metadata[MARKER_KEY]?.split(' ')[0] || undefined
}

export async function readServerMarker(context: ResourceContext<Cloud>, id: string): Promise<string | undefined> {
  const server = await readServer(context, id)
  return server && markerOf(server)
}

/** A member cannot filter by metadata. The list includes servers that have no host yet, or never got one. */
async function markedServers(
  context: ResourceContext<Cloud>,
  options: ListOptions,
): Promise<(Server & MarkedObject)[]> {
  const listed = await nova(context).list(['servers', 'detail'], 'servers', options)
  return listed
    .map(parseServer)
    .filter((server) => !GONE_STATUSES.includes(server.status))
    .flatMap((server) => {
      const marker = markerOf(server)
      return marker === undefined ? [] : [{ ...server, marker }]
    })
}

/** A user's copy has the metadata only if the user gave it, and then has a name of its own. */
export async function findServers(context: ServerContext): Promise<string[]> {
  const { name } = context.properties
  // The name filter is a regular expression in the database's dialect, so a user's name stays out of it.
  const marked = await markedServers(context, {
    query: { name: name ? undefined : context.physicalName.slice(-SUFFIX) },
  })
  const found = originals(marked.filter(({ marker }) => hasKey(marker, context.key))).map(({ id }) => id)
  if (found.length === 0) await requireAnsweringCells(context)
  return found
}

/** Only a list without filters or paging has the servers of a cell that is down. They come first, without metadata. */
async function requireAnsweringCells(context: ServerContext): Promise<void> {
  const listed = objectsIn((await nova(context).get(['servers']))['servers'])
  const unknown = listed.find((server) => server['status'] === 'UNKNOWN' && !context.peer(idOf(server)))
  if (unknown) throw unknownStateFailure(idOf(unknown))
}

/** Of the servers with one key, those with the name of the oldest. Nova lists the newest first. */
function originals<T extends Server & MarkedObject>(servers: readonly T[]): T[] {
  const byKey = Map.groupBy(servers, ({ marker }) => parseMarker(marker).key)
  return [...byKey.values()].flatMap((alike) => alike.filter(({ name }) => name === alike.at(-1)?.name))
}

async function write(context: ServerContext, marker: string | undefined): Promise<void> {
  const server = await readServer(context, context.id)
  if (!server) return
  if (marker === undefined || isRetentionNote(marker)) await unmarkOwnPorts(context)
  if (markerOf(server) === marker) return
  const path = ['servers', context.id, 'metadata']
  const token = server.metadata[MARKER_KEY]?.split(' ').slice(1) ?? []
  const request = (): Promise<unknown> =>
    marker === undefined
      ? nova(context).delete([...path, MARKER_KEY])
      : nova(context).post(path, { metadata: { [MARKER_KEY]: [marker, ...token].join(' ') } }, { idempotent: true })
  try {
    await retryWhileBusy(context, context.id, request)
  } catch (error) {
    // 403 is a full quota of metadata, and 409 a server that is locked, shelved or in ERROR.
    if (!hasStatus(error, 403, 404, 409)) throw error
  }
}

export const serverMarkers: Markers<Cloud, ServerSchema> = {
  read: (context) => readServerMarker(context, context.id),
  write,
  list: async (context) =>
    originals(await markedServers(context, { shared: true })).map(({ id, marker }) => ({ id, marker })),
}
