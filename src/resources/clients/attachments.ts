import { z } from 'zod'
import { Failure, isTransient } from '../../engine/model/failure.ts'
import { poll } from '../../engine/resource/poll.ts'
import type { ResourceContext } from '../../engine/resource/context.ts'
import { fromPlain, type JsonObject } from '../../hot/value/plain.ts'
import { hasStatus } from '../cloud/cloud-failure.ts'
import type { Cloud, UrlPath } from '../cloud/cloud.ts'
import { deadline } from './deadline.ts'
import {
  isOffloaded,
  nova,
  retryWhileBusy,
  readServer,
  requireServer,
  serverFailure,
  suspendAgain,
  whileChangeable,
} from './nova.ts'
import { readData } from '../common/resource-data.ts'
import {
  busyCheck,
  heldVolumeFailure,
  holdersOf,
  isAttachedTo,
  isBroken,
  readVolume,
  volumeFailure,
  waitForIdleVolume,
  type Volume,
} from './cinder.ts'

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
/** Most attachments are made or removed within this time, so the server's state is not read before. */
const USUAL_MILLIS = 3000
/** How long Nova's record of an attachment may disagree with Cinder's. */
const DISAGREEMENT_MILLIS = 120_000
/** From this microversion on, delete_on_termination can be changed. */
export const MUTABLE_DELETE_ON_TERMINATION = '2.85'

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

export async function setDeleteOnTermination(
  context: ResourceContext<Cloud>,
  server: string,
  volume: string,
  deleted: boolean,
): Promise<void> {
  const volumeAttachment = { volumeId: volume, delete_on_termination: deleted }
  await nova(context).put([...attachments(server), volume], { volumeAttachment })
}

/** Makes sure that Nova leaves the volume, which has delete_on_termination, or throws. */
export async function clearDeleteOnTermination(
  context: ResourceContext<Cloud>,
  server: string,
  volume: string,
): Promise<void> {
  if (await nova(context).supports(MUTABLE_DELETE_ON_TERMINATION))
    return setDeleteOnTermination(context, server, volume, false)
  throw new Failure('InUse', `Volume ${volume} would be deleted with server ${server}, and has to stay`, {
    hint: `Changing delete_on_termination takes Nova's microversion ${MUTABLE_DELETE_ON_TERMINATION}. Detach the volume while the server is not shelved, or use a copy of it.`,
    blockedBy: [{ type: 'server', id: server }],
  })
}

/** Cinder does not show a volume as attached to a server that was offloaded with it. Only Nova does. */
async function isKeptForOffloaded(context: ResourceContext<Cloud>, server: string, volume: string): Promise<boolean> {
  return isOffloaded(await readServer(context, server)) && (await findAttachment(context, server, volume)) !== undefined
}

function disagreementFailure(server: string, volume: string): Failure {
  const message = `Nova lists volume ${volume} on server ${server}, but Cinder does not have it attached there`
  return new Failure('Rejected', message, {
    hint: "An attachment or a detachment stopped halfway. The cloud's operator can repair the server's record.",
  })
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
  const [isBusy, isStuck] = [busyCheck(context, USUAL_MILLIS), deadline(context, DISAGREEMENT_MILLIS)]
  const attached = async (): Promise<boolean> => {
    const volume = await readVolume(context, id)
    if (!volume) throw new Failure('Rejected', `Volume ${id} no longer exists`)
    if (await isBusy(volume)) return false
    if (isAttachedTo(volume, server)) return true
    if (!(await findAttachment(context, server, id))) throw await serverFailure(context, server, `attach volume ${id}`)
    if (isBroken(volume)) throw await volumeFailure(context, volume, `attach to server ${server}`)
    if (await isKeptForOffloaded(context, server, id)) return true
    if (isStuck()) throw disagreementFailure(server, id)
    return false
  }
  const requestMillis = await nova(context).lastWriteMillis()
  await poll(context, `volume ${id} to attach to server ${server}`, attached, requestMillis, { brief: true })
}

export async function attachVolume(context: ResourceContext<Cloud>, id: string, point: AttachmentPoint): Promise<void> {
  // A detachment that was interrupted may still be under way.
  if (!isAttachedTo(await waitForIdleVolume(context, id), point.server)) {
    await whileChangeable(context, point.server, async () => {
      const isStuck = deadline(context, DISAGREEMENT_MILLIS)
      await poll(context, `server ${point.server} to forget volume ${id}`, async () => {
        const volume = await waitForIdleVolume(context, id)
        if (isAttachedTo(volume, point.server) || !(await findAttachment(context, point.server, id))) return true
        if (isStuck()) throw disagreementFailure(point.server, id)
        return isKeptForOffloaded(context, point.server, id)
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
  // A detachment that did not come about may have cleared the flag.
  if (point.deleteOnTermination && (await nova(context).supports(MUTABLE_DELETE_ON_TERMINATION))) {
    const attachment = await findAttachment(context, point.server, id)
    if (attachment?.delete_on_termination === false) await setDeleteOnTermination(context, point.server, id, true)
  }
  await suspendAgain(context, point.server)
}

/** Nova deletes a volume with delete_on_termination that is detached from an offloaded server, so that flag goes first. */
async function requestDetachment(
  context: ResourceContext<Cloud>,
  server: string,
  id: string,
  mayBeDeleted: boolean,
): Promise<void> {
  if (mayBeDeleted) {
    const now = await requireServer(context, server)
    const isShelved = now.status.startsWith('SHELVED') || now['OS-EXT-STS:task_state']?.startsWith('shelving')
    const disk = now['os-extended-volumes:volumes_attached'].find((each) => each.id === id)
    if (isShelved && disk?.delete_on_termination !== false) await clearDeleteOnTermination(context, server, id)
  }
  await nova(context).delete([...attachments(server), id])
}

async function detachUntilDone(context: ResourceContext<Cloud>, server: string, id: string): Promise<void> {
  let tries = 0
  const isSlow = deadline(context, USUAL_MILLIS)
  const [isBusy, isStuck] = [busyCheck(context), deadline(context, DISAGREEMENT_MILLIS)]
  await poll(context, `volume ${id} to detach from server ${server}`, async () => {
    const volume = await readVolume(context, id)
    if (!volume) return true
    const isJustAsked = tries > 0 && volume.status === 'detaching' && !isSlow()
    if (isJustAsked || (await isBusy(volume))) return false
    const attachment = await findAttachment(context, server, id)
    if (!attachment) return true
    if (
      !isAttachedTo(volume, server) &&
      volume.status !== 'reserved' &&
      !isOffloaded(await readServer(context, server))
    ) {
      // Cinder lets go a moment before Nova does.
      if (isStuck()) throw disagreementFailure(server, id)
      return false
    }
    if (tries++ === DETACH_TRIES) throw await serverFailure(context, server, `detach volume ${id}`)
    await retryAfterOtherAttachments(context, volume, server, () =>
      requestDetachment(context, server, id, attachment.delete_on_termination !== false),
    )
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

/** Undefined if the server does not have the volume. Throws if it could not be taken off and put back. */
async function attachmentPoint(
  context: ResourceContext<Cloud>,
  volume: Volume,
  server: string,
): Promise<AttachmentPoint | undefined> {
  const attachment = await findAttachment(context, server, volume.id)
  if (!attachment) return undefined
  const { device, tag, delete_on_termination: deleteOnTermination } = attachment
  if ((tag || volume.multiattach) && isOffloaded(await readServer(context, server))) {
    const problem = `must be detached for this change, and Nova attaches no ${tag ? 'tagged' : 'multiattach'} volume to a shelved server`
    throw await heldVolumeFailure(context, volume, problem)
  }
  return { server, device, tag, deleteOnTermination }
}

/** Takes this volume off its servers for the work, and puts it back as it was, even if the work fails. */
export async function whileDetached(context: ResourceContext<Cloud>, work: () => Promise<void>): Promise<void> {
  const points = savedAttachmentPoints(context)
  const volume = await waitForIdleVolume(context, context.id)
  for (const { type, id } of await holdersOf(context, volume)) {
    const isNew = type === 'server' && !points.some(({ server }) => server === id)
    const point = isNew && (await attachmentPoint(context, volume, id))
    if (point) points.push(point)
  }
  if (points.length > 0) await context.save({ seats: fromPlain(points) })
  try {
    for (const point of points) await detachVolume(context, point.server, context.id)
    await work()
  } catch (error) {
    // A detachment that got no answer may still land, and must not meet delete_on_termination again.
    if (isTransient(error) && points.some((point) => point.deleteOnTermination)) throw error
    if (volume.status === 'reserved' && hasStatus(error, 400) && /root device/.test(error.message)) {
      await reattach(context)
      throw await heldVolumeFailure(context, volume, 'is a boot volume, which cannot be detached for this change')
    }
    // If this fails too, the first failure is reported, and the saved attachment points make the next update try again.
    if (!context.signal.aborted) await reattach(context).catch(() => undefined)
    throw error
  }
  await reattach(context)
}
