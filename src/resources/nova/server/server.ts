import { objectType } from '../../common/define.ts'
import {
  nova,
  isBusy,
  parseServer,
  reportWait,
  requireServer,
  resumeServer,
  serverFailure,
  suspendServer,
  unknownStateFailure,
} from '../../clients/nova.ts'
import { recordKeyOwner } from '../key-pair/key-owner.ts'
import { lasting } from '../../clients/deadline.ts'
import { serverEndpoint } from './agent.ts'
import { readShown, serverAttribute } from './attributes.ts'
import { boot } from './boot.ts'
import { reclaimServer, releaseServer, serverExclusives } from './exclusives.ts'
import { findServers, serverMarkers } from './markers.ts'
import { deleteLatePorts, noteLostPortRequest } from './late-ports.ts'
import { deleteOwnPorts, deleteUnattachedPorts, disconnect } from './networks.ts'
import { ownPortsData } from './ports.ts'
import { classifyServer, serverDependencies, validateServer } from './rules.ts'
import { serverAttributes, type ServerContext, serverProperties } from './schema.ts'
import { serverSnapshots } from './snapshots.ts'
import { applyDeleteOnTermination, volumesDeletedWithServer, preserveVolumes } from './volumes.ts'
import { applyTags } from './tags.ts'
import { checkServer, updateServer } from './update.ts'
import { recordBuilt, recordDeleted } from '../../clients/seen-servers.ts'
import { watchServer } from '../../clients/server-watch.ts'

/** A server that is being deleted has a task, but for a moment at the end. A delete that fails may only clear the task. */
const IDLE_DELETE_MILLIS = 60_000

async function completeCreate(context: ServerContext): Promise<void> {
  const built = await watchServer(context, 'build', { status: 'BUILD' }, async () => {
    const server = await requireServer(context, context.id)
    if (!isBusy(server)) return server
    reportWait(context, server, 'build')
    return false
  })
  if (built.status === 'ERROR') throw await serverFailure(context, context.id, 'build')
  recordBuilt(context, built)
  await applyTags(context, built, context.properties.tags)
  await applyDeleteOnTermination(context)
  await deleteUnattachedPorts(context)
}

async function waitUntilDeleted(context: ServerContext): Promise<void> {
  const { id } = context
  const busy = (await nova(context).supports('2.83')) ? { task_state: 'deleting' } : undefined
  const staysIdle = lasting(context, IDLE_DELETE_MILLIS)
  await watchServer(context, 'be deleted', busy, async (wasListed) => {
    // One that has just left the list is nearly always gone, which only a GET can confirm.
    const shown = await nova(context).read('servers', id, { evenIfGone: true, alone: wasListed })
    const server = shown && parseServer(shown)
    if (!server || server.status === 'DELETED') return true
    reportWait(context, server, 'be deleted')
    const hasTask = Boolean(server['OS-EXT-STS:task_state'])
    const isAbandoned = staysIdle(!hasTask && !wasListed)
    if (hasTask) return false
    if (server.status === 'UNKNOWN') throw unknownStateFailure(id)
    if (server.status === 'ERROR' || isAbandoned) throw await serverFailure(context, id, 'be deleted')
    // One that is only soft-deleted keeps its ports and volumes until the cloud reclaims it.
    if (server.status === 'SOFT_DELETED') await nova(context).post(['servers', id, 'action'], { forceDelete: null })
    return false
  })
}

async function deleteServer(context: ServerContext): Promise<void> {
  await recordKeyOwner(context, context.properties.key_name)
  await noteLostPortRequest(context)
  await disconnect(context)
  if (await nova(context).delete(['servers', context.id])) await waitUntilDeleted(context)
  recordDeleted(context, context.id)
}

export const server = objectType({
  name: 'OS::Nova::Server',
  summary: 'A virtual machine.',
  holdsData: false,
  properties: serverProperties,
  attributes: serverAttributes,
  endpoint: serverEndpoint,
  hasDisks: true,
  deletesAlong: ({ properties }) => volumesDeletedWithServer(properties),
  validate: validateServer,
  implicitDependencies: serverDependencies,
  classify: classifyServer,
  markers: serverMarkers,
  adopted: async (context) => ({ adopted: true, ...(await ownPortsData(context)) }),
  create: boot,
  find: findServers,
  completeCreate,
  update: updateServer,
  delete: deleteServer,
  cleanUp: deleteOwnPorts,
  deleteLateParts: deleteLatePorts,
  read: readShown,
  attribute: serverAttribute,
  check: checkServer,
  exclusives: serverExclusives,
  release: releaseServer,
  reclaim: reclaimServer,
  preserve: preserveVolumes,
  suspend: (context) => suspendServer(context, context.id),
  resume: (context) => resumeServer(context, context.id),
  snapshots: serverSnapshots,
})
