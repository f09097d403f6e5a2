import { poll } from '../../engine/poll.ts'
import { objectType } from '../define.ts'
import {
  compute,
  idleServer,
  isBusy,
  parseServer,
  readServer,
  resumeServer,
  serverFailure,
  suspendServer,
} from './compute.ts'
import { noteCloudKeys } from './metadata.ts'
import { serverEndpoint } from './server-agent.ts'
import { readShown, serverAttribute } from './server-attributes.ts'
import { boot, findServers } from './server-boot.ts'
import { reclaimServer, releaseServer, serverClaims } from './server-claims.ts'
import { deleteOwnPorts, deleteSparePorts, disconnect } from './server-networks.ts'
import { classifyServer, serverAfter, validateServer } from './server-rules.ts'
import { serverAttributes, type ServerContext, serverProperties } from './server-schema.ts'
import { serverSnapshots } from './server-snapshots.ts'
import { bindVolumes, spareServer } from './server-volumes.ts'
import { applyTags, inspectServer, updateServer } from './server-update.ts'

async function finish(context: ServerContext): Promise<void> {
  const built = await idleServer(context, context.id, 'build')
  if (built.status === 'ERROR') throw await serverFailure(context, context.id, 'build')
  await applyTags(context, built)
  await bindVolumes(context)
  await noteCloudKeys(context, context.properties.metadata, built.metadata)
  await deleteSparePorts(context)
}

/** A server that is only soft-deleted keeps its ports and volumes until the cloud reclaims it. True once it is gone. */
async function purge(context: ServerContext): Promise<boolean> {
  const found = await compute(context).find(['servers', context.id])
  const server = found && parseServer(found['server'])
  if (server?.status !== 'SOFT_DELETED') return true
  if (!isBusy(server)) await compute(context).post(['servers', context.id, 'action'], { forceDelete: null })
  return false
}

async function remove(context: ServerContext): Promise<void> {
  const { id } = context
  await disconnect(context)
  if (!(await compute(context).delete(['servers', id]))) return
  await poll(context, `server ${id} to be deleted`, async () => {
    const server = await readServer(context, id)
    if (server?.status === 'ERROR' && !server['OS-EXT-STS:task_state'])
      throw await serverFailure(context, id, 'be deleted')
    return !server && purge(context)
  })
}

export const server = objectType({
  name: 'OS::Nova::Server',
  summary: 'A virtual machine.',
  properties: serverProperties,
  attributes: serverAttributes,
  endpoint: serverEndpoint,
  validate: validateServer,
  after: serverAfter,
  classify: classifyServer,
  create: boot,
  find: findServers,
  finish,
  update: updateServer,
  delete: remove,
  tidy: deleteOwnPorts,
  read: readShown,
  attribute: serverAttribute,
  inspect: inspectServer,
  claims: serverClaims,
  release: releaseServer,
  reclaim: reclaimServer,
  spare: spareServer,
  suspend: (context) => suspendServer(context, context.id),
  resume: (context) => resumeServer(context, context.id),
  snapshots: serverSnapshots,
})
