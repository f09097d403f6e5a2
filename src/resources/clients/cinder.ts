import { z } from 'zod'
import { type Blocker, type Category, Failure } from '../../engine/model/failure.ts'
import { poll } from '../../engine/resource/poll.ts'
import type { ResourceContext } from '../../engine/resource/context.ts'
import type { JsonObject } from '../../hot/value/plain.ts'
import type { Api, Cloud, ListOptions } from '../cloud/cloud.ts'
import { CloudFailure, hasStatus } from '../cloud/cloud-failure.ts'
import { awaitReason } from '../common/late-reason.ts'
import type { HookContext } from '../common/hook-context.ts'
import { deadline } from './deadline.ts'
import { isOffloaded, readServer, type Server } from './nova.ts'

export const volumeShape = z.object({
  id: z.string(),
  status: z.string(),
  name: z.string().nullish(),
  description: z.string().nullish(),
  size: z.number(),
  snapshot_id: z.string().nullish(),
  source_volid: z.string().nullish(),
  volume_type: z.string().nullish(),
  volume_type_id: z.string().nullish(),
  group_id: z.string().nullish(),
  consistencygroup_id: z.string().nullish(),
  multiattach: z.boolean().nullish(),
  metadata: z.record(z.string(), z.string()).default({}),
  volume_image_metadata: z.object({ image_id: z.string().optional() }).optional(),
  attachments: z.array(
    z.object({ server_id: z.string().nullable(), attachment_id: z.string(), device: z.string().nullish() }),
  ),
})
export type Volume = z.infer<typeof volumeShape>

const messageShape = z.object({
  resource_uuid: z.string().nullish(),
  event_id: z.string(),
  user_message: z.string(),
  request_id: z.string().nullish(),
  created_at: z.string(),
})
type Message = z.infer<typeof messageShape>

const attachmentShape = z.object({
  id: z.string(),
  volume_id: z.string(),
  status: z.string(),
  instance: z.string().nullish(),
})

/** Cinder only waits in these statuses. Nova, or whoever else attaches the volume, has to end them. */
const ATTACHMENT_STATUSES = new Set(['reserved', 'attaching', 'detaching'])
/** How long such a status may last while its server has no task. A guest gets under 3 minutes to release a disk. */
const MAX_ATTACHMENT_MINUTES = 10
const MILLIS_BETWEEN_HOLDER_CHECKS = 5000

/** Statuses that usually end by themselves. */
const TRANSIENT_STATUSES = new Set([
  'creating',
  'downloading',
  'uploading',
  ...ATTACHMENT_STATUSES,
  'extending',
  'retyping',
  'backing-up',
  'restoring-backup',
  'deleting',
])

/** By the last number of a message's event id: no backend available, quota exceeded, no room for the image. */
const CATEGORIES = new Map<string, Category>([
  ['003', 'Capacity'],
  ['006', 'Quota'],
  ['007', 'Capacity'],
])

/** From 3.31 on, a filter that the cloud has not enabled is an error. Before, it may be ignored: check the items. */
export function listFiltered(
  context: ResourceContext<Cloud>,
  collection: string,
  options: ListOptions,
): Promise<JsonObject[]> {
  return cinder(context).list([collection, 'detail'], collection, { ...options, microversion: '3.0' })
}

export function cinder(context: HookContext): Api {
  return context.cloud.api('volume', context)
}

export async function readVolume(context: ResourceContext<Cloud>, id: string): Promise<Volume | undefined> {
  return volumeShape.optional().parse(await cinder(context).read('volumes', id))
}

export function isBusy(volume: Volume): boolean {
  return TRANSIENT_STATUSES.has(volume.status)
}

export function isBroken(volume: Volume): boolean {
  return volume.status.startsWith('error')
}

export function isAttachedTo(volume: Volume | undefined, server: string): boolean {
  return volume?.attachments.some((attachment) => attachment.server_id === server) ?? false
}

/** A volume shows only its completed attachments. Those of a shelved server, or of one that failed to build, are not. */
async function incompleteAttachments(
  context: ResourceContext<Cloud>,
  volume: Volume,
): Promise<z.infer<typeof attachmentShape>[]> {
  const api = cinder(context)
  if (!(ATTACHMENT_STATUSES.has(volume.status) || volume.multiattach) || !(await api.supports('3.27'))) return []
  try {
    const listed = await api.list(['attachments'], 'attachments', {
      query: { volume_id: volume.id },
      microversion: '3.27',
    })
    return z
      .array(attachmentShape)
      .parse(listed)
      .filter((each) => each.volume_id === volume.id && ATTACHMENT_STATUSES.has(each.status))
  } catch (error) {
    if (hasStatus(error, 403)) return []
    throw error
  }
}

/** The servers that have the volume attached or reserved, and any attachments that have no server. */
export async function holdersOf(context: ResourceContext<Cloud>, volume: Volume): Promise<Blocker[]> {
  const holders = [
    ...volume.attachments.map(({ server_id: instance, attachment_id: id }) => ({ id, instance })),
    ...(await incompleteAttachments(context, volume)),
  ].map(({ id, instance }) => (instance ? { type: 'server', id: instance } : { type: 'attachment', id }))
  return [...new Map(holders.map((holder) => [holder.id, holder])).values()]
}

/** A server that is offloaded, or that failed to build, keeps its volumes `reserved` until a person acts. */
function keepsReservation(server: Server | undefined): boolean {
  return isOffloaded(server) || (server?.status === 'ERROR' && !server['OS-EXT-STS:task_state'])
}

/** For what cannot be done, or cannot be waited for any longer, in the status that the volume's holders leave it in. */
export async function heldVolumeFailure(
  context: ResourceContext<Cloud>,
  volume: Volume,
  problem: string,
): Promise<Failure> {
  const blockedBy = await holdersOf(context, volume)
  const described = blockedBy.map(async ({ type, id }) =>
    type === 'server' ? `server ${id} (${(await readServer(context, id))?.status ?? 'not found'})` : `${type} ${id}`,
  )
  const holders = (await Promise.all(described)).join(', ') || 'nothing that this project can see'
  return new Failure('InUse', `Volume ${volume.id} ${problem}: it is ${volume.status}, and held by ${holders}`, {
    blockedBy,
    hint: "Unshelve the server if it is shelved, or detach the volume. If no server has it, the cloud's operator must reset its status.",
  })
}

/**
 * Gives a test, for one wait, of whether work on the volume is under way. It throws once a status has outlasted any
 * attachment. The volume's servers are not looked at for the first `quietMillis`.
 */
export function busyCheck(context: ResourceContext<Cloud>, quietMillis = 0): (volume: Volume) => Promise<boolean> {
  const { clock } = context
  let nextCheck = clock.now() + quietMillis
  let isOverdue: (() => boolean) | undefined
  return async (volume) => {
    if (!ATTACHMENT_STATUSES.has(volume.status)) {
      isOverdue = undefined
      return isBusy(volume)
    }
    if (clock.now() < nextCheck) return true
    const holders = (await holdersOf(context, volume)).filter(({ type }) => type === 'server')
    const servers = await Promise.all(holders.map(({ id }) => readServer(context, id)))
    const isAtWork = servers.some((server) => server?.['OS-EXT-STS:task_state'] || server?.status === 'BUILD')
    if (volume.status === 'reserved' && !isAtWork && servers.some(keepsReservation)) return false
    nextCheck = clock.now() + MILLIS_BETWEEN_HOLDER_CHECKS
    isOverdue = isAtWork ? undefined : (isOverdue ?? deadline(context, MAX_ATTACHMENT_MINUTES * 60_000))
    if (isOverdue?.())
      throw await heldVolumeFailure(context, volume, `has not changed in ${MAX_ATTACHMENT_MINUTES} minutes`)
    return true
  }
}

/** Waits until nothing is under way for the volume. It may then still be `reserved`, as for a shelved server. */
export function waitForIdleVolume(
  context: ResourceContext<Cloud>,
  id: string,
  what = 'finish its current task',
  requestMillis?: number,
): Promise<Volume> {
  const isUnderWay = busyCheck(context)
  const idle = async (): Promise<Volume | false> => {
    const volume = await readVolume(context, id)
    if (!volume) throw new Failure('Rejected', `Volume ${id} no longer exists`)
    return !(await isUnderWay(volume)) && volume
  }
  return poll(context, `volume ${id} to ${what}`, idle, requestMillis)
}

async function lastMessage(context: ResourceContext<Cloud>, id: string): Promise<Message | undefined> {
  try {
    const listed = await cinder(context).list(['messages'], 'messages', {
      query: { resource_uuid: id },
      microversion: '3.5',
    })
    const messages = z
      .array(messageShape)
      .parse(listed)
      .filter((message) => message.resource_uuid === id)
    return messages.toSorted((a, b) => b.created_at.localeCompare(a.created_at))[0]
  } catch (error) {
    // The failure that is being reported matters more than this detail of it.
    if (error instanceof CloudFailure) return undefined
    throw error
  }
}

/** Why Cinder did not do what it was asked. The reason is not on the volume, but in a message of its own. */
export async function volumeFailure(context: ResourceContext<Cloud>, volume: Volume, what: string): Promise<Failure> {
  const message = await awaitReason(context, () => lastMessage(context, volume.id))
  const category = CATEGORIES.get(message?.event_id.slice(-3) ?? '') ?? 'Rejected'
  const cause = message?.user_message ?? `Cinder gave no reason, and its status is ${volume.status}`
  return new Failure(category, `Volume ${volume.id} failed to ${what}: ${cause}`, {
    requestId: message?.request_id ?? undefined,
    hint:
      category === 'Capacity'
        ? 'No backend can hold this volume. Try another size, type or availability zone.'
        : undefined,
  })
}
