import { z } from 'zod'
import { Failure } from '../../engine/model/failure.ts'
import { poll } from '../../engine/resource/poll.ts'
import type { ResourceContext } from '../../engine/resource/resource-type.ts'
import { fromPlain, type JsonObject } from '../../hot/value/plain.ts'
import { hasStatus } from '../cloud/cloud-failure.ts'
import type { Cloud, UrlPath } from '../cloud/cloud.ts'
import { compute, despiteTasks, readServer, serverFailure, suspendAgain, whileChangeable } from './nova.ts'
import { note } from '../common/resource-data.ts'
import { isAttachedTo, isBusy, readVolume, steadyVolume, type Volume } from './cinder.ts'

/** Where and how a volume is attached. */
const seatShape = z.object({
  server: z.string(),
  device: z.string().nullish(),
  tag: z.string().nullish(),
  deleteOnTermination: z.boolean().optional(),
})
export type AttachmentPoint = z.infer<typeof seatShape>

const attachmentShape = z
  .object({ device: z.string().nullish(), tag: z.string().nullish(), delete_on_termination: z.boolean().optional() })
  .catchall(z.json())

/** A guest may refuse to let go of a disk, and the volume then just returns to in-use. */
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
  const found = await compute(context).find([...attachments(server), volume])
  return attachmentShape.optional().parse(found?.['volumeAttachment'])
}

/** Cinder attaches or detaches a multiattach volume for one server at a time, and refuses a request that comes second. */
async function inTurn(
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
    await despiteTasks(context, server, request)
  } catch (error) {
    if (!before.multiattach || !hasStatus(error, 400)) throw error
    const now = await steadyVolume(context, before.id)
    if (others(now) === others(before)) throw error
    await inTurn(context, now, server, request)
  }
}

async function postAttachment(context: ResourceContext<Cloud>, volume: string, seat: AttachmentPoint): Promise<void> {
  const { server, device, tag, deleteOnTermination } = seat
  const volumeAttachment = {
    volumeId: volume,
    // Boot mappings take `vdb`; this request takes only `/dev/vdb`.
    device: device ? device.replace(/^(?!\/)/, '/dev/') : undefined,
    tag: tag ?? undefined,
    delete_on_termination: deleteOnTermination && (await compute(context).supports('2.79')) ? true : undefined,
  }
  await compute(context).post(attachments(server), { volumeAttachment })
}

/** Asks without looking at the server or the volume. False if one of them is not in a state for it. */
export async function tryAttachment(
  context: ResourceContext<Cloud>,
  volume: string,
  seat: AttachmentPoint,
): Promise<boolean> {
  try {
    await postAttachment(context, volume, seat)
    return true
  } catch (error) {
    if (hasStatus(error, 400, 404, 409) && !error.details.uncertain) return false
    throw error
  }
}

export async function requestAttachment(
  context: ResourceContext<Cloud>,
  volume: string,
  seat: AttachmentPoint,
): Promise<void> {
  await inTurn(context, await steadyVolume(context, volume), seat.server, () => postAttachment(context, volume, seat))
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
  const requestMillis = await compute(context).lastWriteMillis()
  await poll(context, `volume ${id} to attach to server ${server}`, attached, requestMillis)
}

export async function attachVolume(context: ResourceContext<Cloud>, id: string, seat: AttachmentPoint): Promise<void> {
  // A detachment that was interrupted may still be under way.
  if (!isAttachedTo(await steadyVolume(context, id), seat.server)) {
    await whileChangeable(context, seat.server, async () => {
      await poll(context, `server ${seat.server} to forget volume ${id}`, async () => {
        const volume = await steadyVolume(context, id)
        return isAttachedTo(volume, seat.server) || !(await findAttachment(context, seat.server, id))
      })
      if (!(await findAttachment(context, seat.server, id))) {
        await requestAttachment(context, id, seat).catch(async (error: unknown) => {
          // An earlier request that got no answer may have landed just now.
          if (!hasStatus(error, 400) || !(await findAttachment(context, seat.server, id))) throw error
        })
      }
      await awaitAttachment(context, seat.server, id)
    })
  }
  await suspendAgain(context, seat.server)
}

async function driveDetachment(context: ResourceContext<Cloud>, server: string, id: string): Promise<void> {
  let tries = 0
  await poll(context, `volume ${id} to detach from server ${server}`, async () => {
    const volume = await readVolume(context, id)
    if (!volume) return true
    if (isBusy(volume)) return false
    if (!(await findAttachment(context, server, id))) return true
    // Cinder lets go a moment before Nova does.
    if (!isAttachedTo(volume, server)) return false
    if (tries++ === DETACH_TRIES) throw await serverFailure(context, server, `detach volume ${id}`)
    await inTurn(context, volume, server, () => compute(context).delete([...attachments(server), id]))
    return false
  })
}

export async function detachVolume(context: ResourceContext<Cloud>, server: string, id: string): Promise<void> {
  if ((await findAttachment(context, server, id)) && (await readServer(context, server))) {
    await whileChangeable(context, server, () => driveDetachment(context, server, id), { evenBroken: true })
  }
  await suspendAgain(context, server)
}

function rememberedSeats(context: ResourceContext<Cloud>): AttachmentPoint[] {
  return note(context, 'seats', z.array(seatShape)) ?? []
}

/** Puts this volume back on the servers that `whileDetached` took it from. */
export async function reattach(context: ResourceContext<Cloud>): Promise<void> {
  if (!context.data.has('seats')) return
  for (const seat of rememberedSeats(context)) {
    if (await readServer(context, seat.server)) await attachVolume(context, context.id, seat)
  }
  await context.save({ seats: undefined })
}

/** Takes this volume off its servers for the work, and puts it back as it was, even if the work fails. */
export async function whileDetached(context: ResourceContext<Cloud>, work: () => Promise<void>): Promise<void> {
  const seats = rememberedSeats(context)
  for (const { server_id: server } of (await steadyVolume(context, context.id)).attachments) {
    const held =
      server && !seats.some((seat) => seat.server === server) && (await findAttachment(context, server, context.id))
    if (held)
      seats.push({ server, device: held.device, tag: held.tag, deleteOnTermination: held.delete_on_termination })
  }
  if (seats.length > 0) await context.save({ seats: fromPlain(seats) })
  try {
    for (const seat of seats) await detachVolume(context, seat.server, context.id)
    await work()
  } catch (error) {
    // If this fails too, the first failure is the one to report, and the note makes the next update try again.
    if (!context.signal.aborted) await reattach(context).catch(() => undefined)
    throw error
  }
  await reattach(context)
}
