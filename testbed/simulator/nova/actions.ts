import { z } from 'zod'
import { createCopy } from '../cinder/copies.ts'
import { addImage } from '../glance.ts'
import { accepted, type ApiCall, NO_CONTENT, parse, refuse, type Reply, requireAdmin } from '../service.ts'
import { metadataShape, nameShape, requireBootImage, userDataShape } from './boot.ts'
import { connect, offloadDisks } from './disks.ts'
import { fitsTheHost, NO_VALID_HOST, requireFlavor } from './flavors.ts'
import { type ActionName, recordAction, requireState, runTask } from './rows.ts'
import { type Server } from '../tables/nova.ts'

type Action = (call: ApiCall, server: Server, argument: unknown) => Reply | void

function power(name: ActionName, from: readonly string[], to: string): Action {
  return (call, server) => {
    requireState(server, name, ...from)
    runTask(call, server, name, () => (server.status = to))
  }
}

/** With no host for the new flavor, the server goes back to what it was, and only its action says why. */
const resize: Action = (call, server, argument) => {
  const flavor = requireFlavor(parse(z.object({ flavorRef: z.coerce.string() }), argument).flavorRef, 400)
  requireState(server, 'resize', 'ACTIVE', 'SHUTOFF')
  if (flavor === server.flavor) refuse(400, 'When resizing, instances must change flavor!')
  runTask(call, server, 'resize', ({ events }) => {
    const beforeResize = { flavor: server.flavor, status: server.status }
    if (fitsTheHost(flavor)) Object.assign(server, { beforeResize, flavor, status: 'VERIFY_RESIZE' })
    else events.push({ event: 'conductor_migrate_server', result: 'Error', details: NO_VALID_HOST })
  })
}

const rebuildShape = z.strictObject({
  imageRef: z.string(),
  name: nameShape.optional(),
  metadata: metadataShape.optional(),
  adminPass: z.string().optional(),
  preserve_ephemeral: z.boolean().optional(),
  user_data: userDataShape.nullish(),
  personality: z.array(z.unknown()).optional(),
})

const rebuild: Action = (call, server, argument) => {
  const { imageRef, name = server.name, metadata = server.metadata, ...rest } = parse(rebuildShape, argument)
  const unknown = call.minor >= 57 ? 'personality' : 'user_data'
  if (unknown in rest) refuse(400, `Additional properties are not allowed ('${unknown}' was unexpected)`)
  requireState(server, 'rebuild', 'ACTIVE', 'SHUTOFF', 'ERROR')
  requireBootImage(call, imageRef)
  const root = call.simulation.cinder.volumes.get([...server.disks].find(([, disk]) => disk.root)?.[0] ?? '')
  if (root && call.minor >= 93) root.imageId = imageRef
  else if (root && root.imageId !== imageRef)
    refuse(
      400,
      `Image ${imageRef} is unacceptable: Unable to rebuild with a different image for a volume-backed server.`,
    )
  Object.assign(server, { name, metadata, imageId: server.imageId && imageRef })
  runTask(call, server, 'rebuild', () => {
    if (server.status === 'ERROR') server.status = 'ACTIVE'
  })
}

const createImage: Action = (call, server, argument) => {
  const { name } = parse(z.object({ name: nameShape }), argument)
  requireState(server, 'createImage', 'ACTIVE', 'SHUTOFF', 'PAUSED', 'SUSPENDED')
  if (server.imageId) {
    const image = addImage(call, name, { status: 'queued' })
    runTask(call, server, 'createImage', () => (image.status = 'active'))
    return accepted({ image_id: image.id })
  }
  const mappings = [...server.disks.keys()].map((volume_id) => ({
    snapshot_id: createCopy(call, 'snapshots', { volume_id, name: `snapshot for ${name}`, force: true }).id,
  }))
  return accepted({ image_id: addImage(call, name, { block_device_mapping: JSON.stringify(mappings) }).id })
}

export const ACTIONS: Readonly<Record<string, Action>> = {
  'os-stop': power('stop', ['ACTIVE', 'ERROR'], 'SHUTOFF'),
  'os-start': power('start', ['SHUTOFF'], 'ACTIVE'),
  suspend: power('suspend', ['ACTIVE'], 'SUSPENDED'),
  resume: power('resume', ['SUSPENDED'], 'ACTIVE'),
  pause: power('pause', ['ACTIVE'], 'PAUSED'),
  unpause: power('unpause', ['PAUSED'], 'ACTIVE'),
  reboot: power('reboot', ['ACTIVE', 'SHUTOFF', 'ERROR'], 'ACTIVE'),
  // By default Nova offloads a server as soon as it is shelved.
  shelve(call, server) {
    requireState(server, 'shelve', 'ACTIVE', 'SHUTOFF', 'PAUSED', 'SUSPENDED')
    runTask(call, server, 'shelve', () => {
      offloadDisks(call, server)
      server.status = 'SHELVED_OFFLOADED'
    })
  },
  unshelve(call, server) {
    requireState(server, 'unshelve', 'SHELVED_OFFLOADED')
    runTask(call, server, 'unshelve', () => {
      for (const id of server.disks.keys()) connect(call, server, id)
      server.status = 'ACTIVE'
    })
  },
  lock: (_, server) => void (server.locked = true),
  unlock: (_, server) => void (server.locked = false),
  resize,
  rebuild,
  createImage,
  confirmResize(call, server) {
    requireState(server, 'confirmResize', 'VERIFY_RESIZE')
    const { status } = server.beforeResize ?? refuse(400, 'Instance has not been resized.')
    server.beforeResize = undefined
    recordAction(call, server, 'confirmResize')
    call.simulation.later(() => (server.status = status))
    return NO_CONTENT
  },
  revertResize(call, server) {
    requireState(server, 'revertResize', 'VERIFY_RESIZE')
    const before = server.beforeResize ?? refuse(400, 'Instance has not been resized.')
    runTask(call, server, 'revertResize', () => Object.assign(server, before, { beforeResize: undefined }))
  },
  changePassword(call, server) {
    requireState(server, 'changePassword', 'ACTIVE')
    recordAction(call, server, 'changePassword')
  },
  'os-resetState'(call, server, argument) {
    requireAdmin(call, 'os_compute_api:os-admin-actions:reset_state')
    const { state } = parse(z.object({ state: z.enum(['active', 'error']) }), argument)
    Object.assign(server, { status: state.toUpperCase(), task: null })
  },
}
