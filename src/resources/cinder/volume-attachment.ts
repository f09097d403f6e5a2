import { z } from 'zod'
import { Failure } from '../../engine/model/failure.ts'
import type { ResourceContext } from '../../engine/resource/context.ts'
import { type Properties, string } from '../../engine/resource/schema.ts'
import { fromPlain } from '../../hot/value/plain.ts'
import type { Cloud } from '../cloud/cloud.ts'
import { CloudFailure } from '../cloud/cloud-failure.ts'
import { objectType } from '../common/define.ts'
import { suspendAgain, whileChangeable } from '../clients/nova.ts'
import { readData } from '../common/resource-data.ts'
import { dictFrom } from '../common/shown.ts'
import {
  attachVolume,
  awaitAttachment,
  detachVolume,
  findAttachment,
  requestAttachment,
  tryAttachment,
  volumeKey,
} from '../clients/attachments.ts'
import { isAttachedTo, isBusy, readVolume } from '../clients/cinder.ts'
import { takeProofOfAbsence, wasSeenDeleted } from '../clients/seen-servers.ts'

const properties = {
  instance_uuid: string('The id of the server.').required().updatable(),
  volume_id: string('The id of the volume.').custom('cinder.volume').required().updatable(),
  mountpoint: string('The device in the guest, such as `/dev/vdb`. The hypervisor may choose another.').updatable(),
}
type AttachmentProperties = Properties<typeof properties>
type AttachmentContext = ResourceContext<Cloud, typeof properties>

const attachmentShape = z.object({ server: z.string(), volume: z.string(), device: z.string() })
type Attachment = z.infer<typeof attachmentShape>

function wantedAttachment(given: AttachmentProperties): Attachment {
  return { server: given.instance_uuid, volume: given.volume_id, device: given.mountpoint ?? '' }
}

/** What this resource holds in the cloud, which an update or a release may have taken away from `applied`. */
function currentAttachment(context: AttachmentContext, applied = context.properties): Attachment | null {
  const stored = readData(context, 'held', attachmentShape.nullable())
  return stored === undefined ? wantedAttachment(applied) : stored
}

function pairKey({ server, volume }: Attachment): string {
  return `attachment:${server}:${volume}`
}

/** An attachment cannot carry a marker, so it is this resource's only if it did not exist before the request. */
async function requireAbsent(context: AttachmentContext, { server, volume }: Attachment): Promise<void> {
  if (!(await findAttachment(context, server, volume))) return
  throw new Failure('InUse', `Volume ${volume} is already attached to server ${server}`, {
    hint: 'Detach it, or take the attachment over with spec.adopt.',
    blockedBy: [{ type: 'server', id: server }],
  })
}

async function detach(context: AttachmentContext, current: Attachment | null): Promise<void> {
  if (!current) return
  await detachVolume(context, current.server, current.volume)
  await context.save({ held: null })
}

/** Moves from what is held to what the properties ask for. */
async function moveAttachment(context: AttachmentContext, current: Attachment | null): Promise<void> {
  const wanted = wantedAttachment(context.properties)
  if (!current || pairKey(current) !== pairKey(wanted) || current.device !== wanted.device) {
    await detach(context, current)
    await requireAbsent(context, wanted)
    await context.save({ held: fromPlain(wanted) })
  }
  await attachVolume(context, wanted.volume, wanted)
}

/** The id is the volume's, so the engine may ignore what `find` returns and call this again after a lost response. */
async function create(context: AttachmentContext): Promise<string> {
  const wanted = wantedAttachment(context.properties)
  if (context.data.has('asked') && (await findAttachment(context, wanted.server, wanted.volume))) return wanted.volume
  await context.save({ asked: true })
  try {
    if (await tryAttachment(context, wanted.volume, wanted)) return wanted.volume
    await whileChangeable(context, wanted.server, async () => {
      await requestAttachment(context, wanted.volume, wanted)
      if (context.data.has(`resumed:${wanted.server}`)) await awaitAttachment(context, wanted.server, wanted.volume)
    })
  } catch (error) {
    if (error instanceof CloudFailure && !error.details.uncertain) await context.save({ asked: undefined })
    throw error
  }
  return wanted.volume
}

export const volumeAttachment = objectType({
  name: 'OS::Cinder::VolumeAttachment',
  summary: "Attaches a volume to a server. Its id is the volume's.",
  holdsData: false,
  properties,
  attributes: {},
  link: true,
  deletedWith: ({ properties: given }) => [given.instance_uuid, given.volume_id],
  async prepare(context) {
    const wanted = wantedAttachment(context.properties)
    if (!takeProofOfAbsence(context, wanted.server, wanted.volume)) await requireAbsent(context, wanted)
    return { held: fromPlain(wanted) }
  },
  create,
  async find(context) {
    const { server, volume } = wantedAttachment(context.properties)
    // A volume cannot be on one server twice, so there is no duplicate to look for once the id is known.
    return !context.id && (await findAttachment(context, server, volume)) ? [volume] : []
  },
  async recover(context) {
    const { server, volume } = wantedAttachment(context.properties)
    return (await findAttachment(context, server, volume)) ? volume : undefined
  },
  async completeCreate(context) {
    const { server, volume } = wantedAttachment(context.properties)
    await awaitAttachment(context, server, volume)
    await suspendAgain(context, server)
  },
  async update(context, { before, after }) {
    await moveAttachment(context, currentAttachment(context, before))
    return after.volume_id
  },
  async delete(context) {
    const current = currentAttachment(context)
    if (current && !wasSeenDeleted(context, current.server)) await detachVolume(context, current.server, current.volume)
  },
  async read(context) {
    const { server, volume } = currentAttachment(context) ?? wantedAttachment(context.properties)
    const attachment = await findAttachment(context, server, volume)
    return attachment && dictFrom(attachment)
  },
  async check(context) {
    const { server, volume: id } = currentAttachment(context) ?? wantedAttachment(context.properties)
    const volume = await readVolume(context, id)
    if (isAttachedTo(volume, server)) return { kind: 'ok' }
    // Only Nova shows an attachment that is under way, or that a shelved server has.
    const isPending = volume && (isBusy(volume) || volume.multiattach) && (await findAttachment(context, server, id))
    return { kind: isPending ? 'ok' : 'missing' }
  },
  exclusives(given) {
    const keys = [
      given.volume_id && volumeKey(given.volume_id),
      given.volume_id && given.instance_uuid && pairKey(wantedAttachment(given)),
    ]
    return keys.flatMap((key) => (key ? [{ key, releasable: true }] : []))
  },
  async release(context, keys) {
    const current = currentAttachment(context)
    if (!current) return
    if (!context.data.has('held')) await context.save({ held: fromPlain(current) })
    // A multiattach volume has room for another server.
    if (keys.includes(pairKey(current)) || !(await readVolume(context, current.volume))?.multiattach)
      await detach(context, current)
  },
  async reclaim(context, keys) {
    const wanted = wantedAttachment(context.properties)
    if (keys.includes(volumeKey(wanted.volume)) || keys.includes(pairKey(wanted)))
      await moveAttachment(context, currentAttachment(context))
  },
})
