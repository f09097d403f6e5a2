import { objectType } from '../../common/define.ts'
import {
  compute,
  isBusy,
  parseServer,
  requireServer,
  resumeServer,
  serverFailure,
  suspendServer,
} from '../../clients/nova.ts'
import { noteKeyOwner } from '../key-pair/key-owner.ts'
import { noteCloudKeys } from '../../common/metadata.ts'
import { serverEndpoint } from './agent.ts'
import { readShown, serverAttribute } from './attributes.ts'
import { boot } from './boot.ts'
import { reclaimServer, releaseServer, serverClaims } from './exclusives.ts'
import { findServers, serverMarkers } from './markers.ts'
import { deleteOwnPorts, deleteSparePorts, disconnect } from './networks.ts'
import { recogniseOwnPorts } from './ports.ts'
import { classifyServer, serverAfter, validateServer } from './rules.ts'
import { serverAttributes, type ServerContext, serverProperties } from './schema.ts'
import { serverSnapshots } from './snapshots.ts'
import { bindVolumes, doomedVolumes, spareServer } from './volumes.ts'
import { applyTags, inspectServer, updateServer } from './update.ts'
import { watchServer } from '../../clients/server-watch.ts'

async function completeCreate(context: ServerContext): Promise<void> {
  const built = await watchServer(context, 'build', { status: 'BUILD' }, async () => {
    const server = await requireServer(context, context.id)
    return !isBusy(server) && server
  })
  if (built.status === 'ERROR') throw await serverFailure(context, context.id, 'build')
  await applyTags(context, built)
  await bindVolumes(context)
  await noteCloudKeys(context, context.properties.metadata, built.metadata)
  await deleteSparePorts(context)
}

async function remove(context: ServerContext): Promise<void> {
  const { id } = context
  await noteKeyOwner(context, context.properties.key_name)
  await disconnect(context)
  if (!(await compute(context).delete(['servers', id]))) return
  const busy = (await compute(context).supports('2.83')) ? { task_state: 'deleting' } : undefined
  await watchServer(context, 'be deleted', busy, async () => {
    const shown = await compute(context).read('servers', id, { evenIfGone: true })
    const server = shown && parseServer(shown)
    if (!server || server.status === 'DELETED') return true
    if (server['OS-EXT-STS:task_state']) return false
    if (server.status === 'ERROR') throw await serverFailure(context, id, 'be deleted')
    // One that is only soft-deleted keeps its ports and volumes until the cloud reclaims it.
    if (server.status === 'SOFT_DELETED') await compute(context).post(['servers', id, 'action'], { forceDelete: null })
    return false
  })
}

export const server = objectType({
  name: 'OS::Nova::Server',
  summary: 'A virtual machine.',
  properties: serverProperties,
  attributes: serverAttributes,
  endpoint: serverEndpoint,
  hasDisks: true,
  deletesAlong: ({ properties }) => doomedVolumes(properties),
  validate: validateServer,
  implicitDependencies: serverAfter,
  classify: classifyServer,
  markers: serverMarkers,
  adopted: async (context) => ({ adopted: true, ...(await recogniseOwnPorts(context)) }),
  create: boot,
  find: findServers,
  completeCreate,
  update: updateServer,
  delete: remove,
  cleanUp: deleteOwnPorts,
  read: readShown,
  attribute: serverAttribute,
  check: inspectServer,
  exclusives: serverClaims,
  release: releaseServer,
  reclaim: reclaimServer,
  preserve: spareServer,
  suspend: (context) => suspendServer(context, context.id),
  resume: (context) => resumeServer(context, context.id),
  snapshots: serverSnapshots,
})
