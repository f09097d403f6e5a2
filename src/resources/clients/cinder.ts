import { z } from 'zod'
import { type Category, Failure } from '../../engine/model/failure.ts'
import { poll } from '../../engine/resource/poll.ts'
import type { ResourceContext } from '../../engine/resource/resource-type.ts'
import type { JsonObject } from '../../hot/value/plain.ts'
import type { Api, Cloud, ListOptions } from '../cloud/cloud.ts'
import { CloudFailure } from '../cloud/cloud-failure.ts'
import { awaitReason } from '../common/late-reason.ts'
import type { HookContext } from '../common/hook-context.ts'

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

/** Statuses that end by themselves. */
const TRANSIENT_STATUSES = new Set([
  'creating',
  'downloading',
  'uploading',
  'reserved',
  'attaching',
  'detaching',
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

/** Waits until Cinder has nothing under way for the volume. */
export function waitForIdleVolume(
  context: ResourceContext<Cloud>,
  id: string,
  what = 'finish its current task',
  requestMillis?: number,
): Promise<Volume> {
  const idle = async (): Promise<Volume | false> => {
    const volume = await readVolume(context, id)
    if (!volume) throw new Failure('Rejected', `Volume ${id} no longer exists`)
    return !isBusy(volume) && volume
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
