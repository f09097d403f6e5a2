import type { Change, Health } from '../../../engine/resource/resource-type.ts'
import { MARKER_KEY } from '../../common/marker.ts'
import {
  serverAction,
  nova,
  retryWhileBusy,
  waitForIdleServer,
  readServer,
  requireServer,
  serverFailure,
  whileChangeable,
} from '../../clients/nova.ts'
import { healthFrom } from '../../common/health.ts'
import { metadataDifference, type MetadataStore, updateMetadata } from '../../common/metadata.ts'
import { serverName } from './boot.ts'
import { networksDiffer, updateNetworks } from './networks.ts'
import { imageOf, rebuildAsNeeded } from './rebuild.ts'
import { hasFlavor, resize } from './resize.ts'
import type { ServerContext, ServerSchema } from './schema.ts'
import { applyTags, lacksTags } from './tags.ts'

function metadataOf(context: ServerContext): MetadataStore {
  const [api, path] = [nova(context), ['servers', context.id, 'metadata']]
  return {
    read: async () => (await requireServer(context, context.id)).metadata,
    merge: (metadata) => api.post(path, { metadata }, { idempotent: true }),
    replace: (metadata) => api.put(path, { metadata: { [MARKER_KEY]: context.marker, ...metadata } }),
  }
}

async function updateLabels(context: ServerContext, { before, changed }: Change<ServerSchema>): Promise<void> {
  const { id, properties } = context
  const server = await waitForIdleServer(context, id)
  if (server.status === 'ERROR') throw await serverFailure(context, id, 'update')
  if (changed.has('name')) await nova(context).put(['servers', id], { server: { name: serverName(context) } })
  if (changed.has('tags')) await applyTags(context, server, before.tags)
  if (changed.has('metadata'))
    await retryWhileBusy(context, id, () =>
      updateMetadata(context, metadataOf(context), before.metadata, properties.metadata),
    )
}

/** What can be undone goes first, so that a failure in it costs no disk. */
export async function updateServer(context: ServerContext, change: Change<ServerSchema>): Promise<void> {
  const { changed, before, after } = change
  const rebuilds = changed.has('image') || (changed.has('user_data') && after.user_data_update_policy === 'REBUILD')
  const work = async (): Promise<void> => {
    // Nova allows little else while a resize awaits its confirmation.
    if (changed.has('flavor')) await resize(context)
    await updateLabels(context, change)
    if (changed.has('networks')) await updateNetworks(context, before)
    const rebuilt = rebuilds && (await rebuildAsNeeded(context, change))
    if (changed.has('admin_pass') && after.admin_pass && !rebuilt) {
      await serverAction(context, context.id, { changePassword: { adminPass: after.admin_pass } })
    }
  }
  const hardware = rebuilds || ['flavor', 'networks', 'admin_pass'].some((name) => changed.has(name))
  await (hardware ? whileChangeable(context, context.id, work) : work())
}

const NOT_RUNNING = new Set(['SHUTOFF', 'PAUSED', 'SUSPENDED', 'SHELVED', 'SHELVED_OFFLOADED', 'RESCUE'])

export async function checkServer(context: ServerContext): Promise<Health> {
  const server = await readServer(context, context.id)
  if (!server || server['OS-EXT-STS:task_state']?.endsWith('deleting')) return { kind: 'missing' }
  if (server.status === 'ERROR') return { kind: 'unhealthy', reason: server.fault?.message ?? 'The server is in ERROR' }
  // A server in a cell that is down may be running well, so this must not lead to its replacement.
  if (server.status === 'UNKNOWN') return { kind: 'ok', stopped: 'Nova cannot tell the state of the server' }
  const { name, image, metadata } = context.properties
  const [flavor, networks] = await Promise.all([hasFlavor(context, server), networksDiffer(context, server)])
  const differences = {
    name: (Boolean(name) || !context.foreign) &&
      server.name !== serverName(context) && { wanted: serverName(context), actual: server.name },
    flavor: flavor === false && { actual: server.flavor.original_name ?? server.flavor.id },
    image: Boolean(image && server.image) && imageOf(context, server) !== image && { actual: imageOf(context, server) },
    metadata: metadataDifference(metadata, server.metadata),
    tags: lacksTags(context, server) && { actual: server.tags },
    networks: networks && {
      actual: Object.entries(server.addresses).map(([network, addresses]) => ({
        network,
        addresses: addresses.map(({ addr }) => addr),
      })),
    },
  }
  return healthFrom(differences, NOT_RUNNING.has(server.status) ? `The server's status is ${server.status}` : undefined)
}
