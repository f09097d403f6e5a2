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

export function reserve(server: Server, volume: Volume, disk: Omit<Disk, 'device'> & { device?: string | null }): Disk {
  const device = disk.device?.replace(/^(?!\/)/, '/dev/') ?? freeDevice(server, disk.root)
  if ([...server.disks.values()].some((other) => other.device === device)) {
    refuse(409, `The supplied device path (${device}) is in use.`)
  }
  volume.status = 'reserved'
  server.disks.set(volume.id, { ...disk, device })
  return { ...disk, device }
}

export function connect({ simulation }: Actor, server: Server, volumeId: string): void {
  const [volume, disk] = [simulation.cinder.volumes.get(volumeId), server.disks.get(volumeId)]
  if (!volume || !disk) return
  volume.status = 'in-use'
  volume.attachments = [
    ...volume.attachments,
    { server_id: server.id, attachment_id: randomUUID(), device: disk.device, attached_at: timestamp() },
  ]
}

function disconnect({ simulation }: Actor, server: Server, volumeId: string): Volume | undefined {
  const volume = simulation.cinder.volumes.get(volumeId)
  if (!server.disks.delete(volumeId) || !volume) return undefined
  const attachments = volume.attachments.filter((each) => each.server_id !== server.id)
  return Object.assign(volume, { status: attachments.length > 0 ? 'in-use' : 'available', attachments })
}

/** For a server that is being deleted. */
export function releaseDisks(actor: Actor, server: Server): void {
  const { volumes, snapshots } = actor.simulation.cinder
  for (const [id, disk] of server.disks) {
    const volume = disconnect(actor, server, id)
    if (volume?.status === 'available' && disk.delete_on_termination && snapshots.count('volume_id', id) === 0)
      discard(actor, volumes, volume)
  }
}

function requireDisk(server: Server, volumeId: string): Disk {
  return server.disks.get(volumeId) ?? refuse(404, `Instance ${server.id} is not attached to volume ${volumeId}`)
}

function show(server: Server, volumeId: string, { root: _, ...disk }: Disk): object {
  return { serverId: server.id, volumeId, ...disk }
}

const ATTACHABLE = ['ACTIVE', 'PAUSED', 'SHUTOFF', 'VERIFY_RESIZE']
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
    const disk = reserve(server, volume, { ...given, root: false })
    recordAction(call, server, 'attach_volume')
    call.simulation.later(() => connect(call, server, volumeId))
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
