import { randomUUID } from 'node:crypto'
import { z } from 'zod'
import { discard, requireVolume } from '../cinder/rows.ts'
import { type Volume } from '../tables/cinder.ts'
import { isMultiattach } from '../cinder/volume-types.ts'
import { accepted, type Actor, ok, parse, refuse, requireAdmin, type Routes } from '../service.ts'
import { timestamp } from '../simulation.ts'
import { type Disk, type Server } from '../tables/nova.ts'
import { recordAction, requireServer, requireState } from './rows.ts'

export function requireReservable({ id, status, type }: Volume): void {
  if (status === 'available' || (isMultiattach(type) && status === 'in-use')) return
  refuse(
    400,
    `Invalid volume: Volume ${id} status must be available or downloading to reserve, but the current status is ${status}.`,
  )
}

function freeDevice(server: Server, root: boolean): string {
  const taken = new Set([...server.disks.values()].map((disk) => disk.device))
  const names = [...(root ? 'a' : 'bcdefghijklmnopqrstuvwxyz')].map((letter) => `/dev/vd${letter}`)
  return (
    names.find((name) => !taken.has(name)) ??
    refuse(403, 'The maximum allowed number of disk devices has been reached.')
  )
}

function addReservation(volume: Volume, server: Server): void {
  volume.reservations = [...(volume.reservations ?? []), { server_id: server.id, attachment_id: randomUUID() }]
}

/** Removes the server's attachment or reservation. The others decide the status. */
function release(volume: Volume, server: Server): void {
  volume.attachments = volume.attachments.filter((each) => each.server_id !== server.id)
  volume.reservations = volume.reservations?.filter((each) => each.server_id !== server.id)
  volume.status = volume.attachments.length > 0 ? 'in-use' : volume.reservations?.length ? 'reserved' : 'available'
}

/** A server that leaves its host trades each attachment for a reservation. */
export function offloadDisks({ simulation }: Actor, server: Server): void {
  for (const volume of [...server.disks.keys()].flatMap((id) => simulation.cinder.volumes.get(id) ?? [])) {
    release(volume, server)
    addReservation(volume, server)
    if (volume.status === 'available') volume.status = 'reserved'
  }
}

export function reserve(server: Server, volume: Volume, disk: Omit<Disk, 'device'> & { device?: string | null }): Disk {
  const device = disk.device?.replace(/^(?!\/)/, '/dev/') ?? freeDevice(server, disk.root)
  if ([...server.disks.values()].some((other) => other.device === device)) {
    refuse(409, `The supplied device path (${device}) is in use.`)
  }
  volume.status = 'reserved'
  addReservation(volume, server)
  server.disks.set(volume.id, { ...disk, device })
  return { ...disk, device }
}

export function connect({ simulation }: Actor, server: Server, volumeId: string): void {
  const [volume, disk] = [simulation.cinder.volumes.get(volumeId), server.disks.get(volumeId)]
  if (!volume || !disk) return
  release(volume, server)
  volume.status = 'in-use'
  volume.attachments = [
    ...volume.attachments,
    { server_id: server.id, attachment_id: randomUUID(), device: disk.device, attached_at: timestamp() },
  ]
}

function disconnect({ simulation }: Actor, server: Server, volumeId: string): Volume | undefined {
  const volume = simulation.cinder.volumes.get(volumeId)
  if (!server.disks.delete(volumeId) || !volume) return undefined
  release(volume, server)
  return volume
}

/** Nova honours delete_on_termination when it deletes a server, and also when it detaches from an offloaded one. */
function cleanUpDisk(actor: Actor, server: Server, id: string, disk: Disk): void {
  const { volumes, snapshots } = actor.simulation.cinder
  const volume = disconnect(actor, server, id)
  if (volume?.status === 'available' && disk.delete_on_termination && snapshots.count('volume_id', id) === 0)
    discard(actor, volumes, volume)
}

/** For a server that is being deleted. */
export function releaseDisks(actor: Actor, server: Server): void {
  for (const [id, disk] of server.disks) cleanUpDisk(actor, server, id, disk)
}

function requireDisk(server: Server, volumeId: string): Disk {
  return server.disks.get(volumeId) ?? refuse(404, `Instance ${server.id} is not attached to volume ${volumeId}`)
}

function show(server: Server, volumeId: string, { root: _, ...disk }: Disk): object {
  return { serverId: server.id, volumeId, ...disk }
}

const ATTACHABLE = ['ACTIVE', 'PAUSED', 'SHUTOFF', 'VERIFY_RESIZE', 'SHELVED_OFFLOADED']
const attachmentShape = z.strictObject({
  volumeId: z.string(),
  device: z
    .string()
    .regex(/^\/dev\/x?[a-z]?d?[a-z]+\d*$/)
    .nullish(),
  tag: z.string().nullable().default(null),
  delete_on_termination: z.boolean().default(false),
})

export const diskRoutes: Routes = {
  'GET servers/:/os-volume_attachments'(call, id) {
    const server = requireServer(call, id)
    return ok({ volumeAttachments: [...server.disks].map(([volumeId, disk]) => show(server, volumeId, disk)) })
  },
  'GET servers/:/os-volume_attachments/:'(call, id, volumeId) {
    const server = requireServer(call, id)
    return ok({ volumeAttachment: show(server, volumeId, requireDisk(server, volumeId)) })
  },
  'POST servers/:/os-volume_attachments'(call, id) {
    const server = requireServer(call, id)
    const { volumeId, ...given } = parse(z.object({ volumeAttachment: attachmentShape }), call.body).volumeAttachment
    requireState(server, 'attach_volume', ...ATTACHABLE)
    const volume = requireVolume(call, volumeId)
    if (server.disks.has(volumeId)) refuse(400, `Invalid volume: volume ${volumeId} already attached`)
    requireReservable(volume)
    const isOffloaded = server.status === 'SHELVED_OFFLOADED'
    if (isOffloaded && given.tag)
      refuse(400, 'Tagged volume attachment is not supported for shelved-offloaded instances.')
    if (isOffloaded && isMultiattach(volume.type))
      refuse(400, 'Attaching multiattach volumes is not supported for shelved-offloaded instances.')
    const disk = reserve(server, volume, { ...given, root: false })
    recordAction(call, server, 'attach_volume')
    if (isOffloaded) connect(call, server, volumeId)
    else call.simulation.later(() => connect(call, server, volumeId))
    if (call.minor >= 101) return accepted()
    return ok({ volumeAttachment: show(server, volumeId, disk) })
  },
  'PUT servers/:/os-volume_attachments/:'(call, id, volumeId) {
    if (call.minor < 85) requireAdmin(call, 'os_compute_api:os-volumes-attachments:swap')
    const server = requireServer(call, id)
    const { delete_on_termination } = parse(z.object({ volumeAttachment: attachmentShape }), call.body).volumeAttachment
    server.disks.set(volumeId, { ...requireDisk(server, volumeId), delete_on_termination })
    return accepted()
  },
  'DELETE servers/:/os-volume_attachments/:'(call, id, volumeId) {
    const server = requireServer(call, id)
    const volume = requireVolume(call, volumeId)
    if (requireDisk(server, volumeId).root) refuse(400, 'Cannot detach a root device volume')
    requireState(server, 'detach_volume', ...ATTACHABLE)
    if (server.status === 'SHELVED_OFFLOADED') {
      recordAction(call, server, 'detach_volume')
      cleanUpDisk(call, server, volumeId, requireDisk(server, volumeId))
      return accepted()
    }
    if (volume.status !== 'in-use') {
      refuse(
        400,
        "Invalid volume: Unable to detach volume. Volume status must be 'in-use' and attach_status must be 'attached' to detach.",
      )
    }
    volume.status = 'detaching'
    recordAction(call, server, 'detach_volume')
    call.simulation.later(() => disconnect(call, server, volumeId))
    return accepted()
  },
}
