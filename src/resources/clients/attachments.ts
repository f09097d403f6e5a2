import { z } from 'zod'
import { Failure } from '../../engine/model/failure.ts'
import { poll } from '../../engine/resource/poll.ts'
import type { ResourceContext } from '../../engine/resource/resource-type.ts'
import { fromPlain, type JsonObject } from '../../hot/value/plain.ts'
import { hasStatus } from '../cloud/cloud-failure.ts'
import type { Cloud, UrlPath } from '../cloud/cloud.ts'
import { nova, retryWhileBusy, readServer, serverFailure, suspendAgain, whileChangeable } from './nova.ts'
import { readData } from '../common/resource-data.ts'
import { isAttachedTo, isBusy, readVolume, waitForIdleVolume, type Volume } from './cinder.ts'

/** Where and how a volume is attached. */
const attachmentPointShape = z.object({
  server: z.string(),
  device: z.string().nullish(),
  tag: z.string().nullish(),
  deleteOnTermination: z.boolean().optional(),
})
export type AttachmentPoint = z.infer<typeof attachmentPointShape>

const attachmentShape = z
  .object({ device: z.string().nullish(), tag: z.string().nullish(), delete_on_termination: z.boolean().optional() })
  .catchall(z.json())

/** A guest may refuse to release a disk, and the volume then returns to in-use. */
const DETACH_TRIES = 3

export function volumeKey(id: string): string {
  return `volume:${id}`
}

function attachments(server: string): UrlPath {
  return ['servers', server, 'os-volume_attachments']
}

/** Nova's record, which exists from the moment of the request until the volume has left. */
export async function findAttachment(
  context: ResourceContext<Cloud>,
  server: string,
  volume: string,
): Promise<(JsonObject & z.infer<typeof attachmentShape>) | undefined> {
  const found = await nova(context).find([...attachments(server), volume])
  return attachmentShape.optional().parse(found?.['volumeAttachment'])
}

/** Cinder attaches or detaches a multiattach volume for one server at a time, and refuses a request that comes second. */
async function retryAfterOtherAttachments(
  context: ResourceContext<Cloud>,
  before: Volume,
  server: string,
  request: () => Promise<unknown>,
): Promise<void> {
  const others = ({ attachments: all }: Volume): string =>
    all
      .flatMap((each) => (each.server_id === server ? [] : each.attachment_id))
      .toSorted()
      .join()
  try {
    await retryWhileBusy(context, server, request)
  } catch (error) {
    if (!before.multiattach || !hasStatus(error, 400)) throw error
    const now = await waitForIdleVolume(context, before.id)
    if (others(now) === others(before)) throw error
    await retryAfterOtherAttachments(context, now, server, request)
  }
}

async function postAttachment(context: ResourceContext<Cloud>, volume: string, point: AttachmentPoint): Promise<void> {
  const { server, device, tag, deleteOnTermination } = point
  const volumeAttachment = {
    volumeId: volume,
    // Boot mappings take `vdb`; this request takes only `/dev/vdb`.
    device: device ? device.replace(/^(?!\/)/, '/dev/') : undefined,
    tag: tag ?? undefined,
    delete_on_termination: deleteOnTermination && (await nova(context).supports('2.79')) ? true : undefined,
  }
  await nova(context).post(attachments(server), { volumeAttachment })
}

/** Asks without looking at the server or the volume. False if one of them is not in a state for it. */
export async function tryAttachment(
  context: ResourceContext<Cloud>,
  volume: string,
  point: AttachmentPoint,
): Promise<boolean> {
  try {
    await postAttachment(context, volume, point)
    return true
  } catch (error) {
    if (hasStatus(error, 400, 404, 409) && !error.details.uncertain) return false
    throw error
  }
}

export async function requestAttachment(
  context: ResourceContext<Cloud>,
  volume: string,
  point: AttachmentPoint,
): Promise<void> {
  await retryAfterOtherAttachments(context, await waitForIdleVolume(context, volume), point.server, () =>
    postAttachment(context, volume, point),
  )
}

export async function awaitAttachment(context: ResourceContext<Cloud>, server: string, id: string): Promise<void> {
  const attached = async (): Promise<boolean> => {
    const volume = await readVolume(context, id)
    if (!volume) throw new Failure('Rejected', `Volume ${id} no longer exists`)
    if (isBusy(volume)) return false
    if (isAttachedTo(volume, server)) return true
    if (!(await findAttachment(context, server, id))) throw await serverFailure(context, server, `attach volume ${id}`)
    return false
  }
  const requestMillis = await nova(context).lastWriteMillis()
  await poll(context, `volume ${id} to attach to server ${server}`, attached, requestMillis)
}

export async function attachVolume(context: ResourceContext<Cloud>, id: string, point: AttachmentPoint): Promise<void> {
  // A detachment that was interrupted may still be under way.
  if (!isAttachedTo(await waitForIdleVolume(context, id), point.server)) {
    await whileChangeable(context, point.server, async () => {
      await poll(context, `server ${point.server} to forget volume ${id}`, async () => {
        const volume = await waitForIdleVolume(context, id)
        return isAttachedTo(volume, point.server) || !(await findAttachment(context, point.server, id))
      })
      if (!(await findAttachment(context, point.server, id))) {
        await requestAttachment(context, id, point).catch(async (error: unknown) => {
          // An earlier request that got no answer may have landed just now.
          if (!hasStatus(error, 400) || !(await findAttachment(context, point.server, id))) throw error
        })
      }
      await awaitAttachment(context, point.server, id)
    })
  }
  await suspendAgain(context, point.server)
}

async function detachUntilDone(context: ResourceContext<Cloud>, server: string, id: string): Promise<void> {
  let tries = 0
  await poll(context, `volume ${id} to detach from server ${server}`, async () => {
    const volume = await readVolume(context, id)
    if (!volume) return true
    if (isBusy(volume)) return false
    if (!(await findAttachment(context, server, id))) return true
    // Cinder lets go a moment before Nova does.
    if (!isAttachedTo(volume, server)) return false
    if (tries++ === DETACH_TRIES) throw await serverFailure(context, server, `detach volume ${id}`)
    await retryAfterOtherAttachments(context, volume, server, () => nova(context).delete([...attachments(server), id]))
    return false
  })
}

export async function detachVolume(context: ResourceContext<Cloud>, server: string, id: string): Promise<void> {
  if ((await findAttachment(context, server, id)) && (await readServer(context, server))) {
    await whileChangeable(context, server, () => detachUntilDone(context, server, id), { evenBroken: true })
  }
  await suspendAgain(context, server)
}

function savedAttachmentPoints(context: ResourceContext<Cloud>): AttachmentPoint[] {
  return readData(context, 'seats', z.array(attachmentPointShape)) ?? []
}

/** Puts this volume back on the servers that `whileDetached` took it from. */
export async function reattach(context: ResourceContext<Cloud>): Promise<void> {
  if (!context.data.has('seats')) return
  for (const point of savedAttachmentPoints(context)) {
    if (await readServer(context, point.server)) await attachVolume(context, context.id, point)
  }
  await context.save({ seats: undefined })
}

/** Takes this volume off its servers for the work, and puts it back as it was, even if the work fails. */
export async function whileDetached(context: ResourceContext<Cloud>, work: () => Promise<void>): Promise<void> {
  const points = savedAttachmentPoints(context)
  for (const { server_id: server } of (await waitForIdleVolume(context, context.id)).attachments) {
    const attachment =
      server && !points.some((point) => point.server === server) && (await findAttachment(context, server, context.id))
    if (attachment)
      points.push({
        server,
        device: attachment.device,
        tag: attachment.tag,
        deleteOnTermination: attachment.delete_on_termination,
      })
  }
  if (points.length > 0) await context.save({ seats: fromPlain(points) })
  try {
    for (const point of points) await detachVolume(context, point.server, context.id)
    await work()
  } catch (error) {
    // If this fails too, the first failure is reported, and the saved attachment points make the next update try again.
    if (!context.signal.aborted) await reattach(context).catch(() => undefined)
    throw error
  }
  await reattach(context)
}
