import { z } from 'zod'
import { Failure } from '../../../engine/model/failure.ts'
import { poll } from '../../../engine/resource/poll.ts'
import type { Snapshots } from '../../../engine/resource/resource-type.ts'
import { cinder, listFiltered, waitForIdleVolume } from '../../clients/cinder.ts'
import { deadline } from '../../clients/deadline.ts'
import { idOf } from '../../common/response.ts'
import type { Cloud } from '../../cloud/cloud.ts'
import { serverAction, waitForIdleServer, serverFailure, whileChangeable } from '../../clients/nova.ts'
import { concludeRebuild, lastBuilt, rebuild } from './rebuild.ts'
import type { ServerContext, ServerSchema } from './schema.ts'

/** Nova ends its task only after the upload, so an image that is not active by then has nobody to fill it. */
const AFTER_UPLOAD_MILLIS = 300_000

const imageShape = z.object({ id: z.string(), status: z.string(), block_device_mapping: z.string().optional() })
type Image = z.infer<typeof imageShape>

/** The token is in the name, since properties pass on to every later image of a server restored from this one. */
function imageName(token: string): string {
  return `heatstack-${token}`
}

async function findImages(context: ServerContext, token: string): Promise<Image[]> {
  const query = { name: imageName(token), owner: context.cloud.projectId }
  return z.array(imageShape).parse(await context.cloud.api('image', context).list(['images'], 'images', { query }))
}

/** The image of a server that boots from a volume is empty, and points at snapshots of its volumes. */
function volumeSnapshots(image: Image): string[] {
  const mappings = z
    .array(z.object({ snapshot_id: z.string().nullish() }))
    .parse(JSON.parse(image.block_device_mapping ?? '[]'))
  return mappings.flatMap((mapping) => mapping.snapshot_id ?? [])
}

async function snapshotStatus(context: ServerContext, id: string): Promise<string | undefined> {
  const found = await cinder(context).find(['snapshots', id])
  return z.object({ status: z.string() }).optional().parse(found?.['snapshot'])?.status
}

async function take(context: ServerContext, token: string): Promise<void> {
  const server = await waitForIdleServer(context, context.id)
  if ((await findImages(context, token)).length === 0) {
    if (!server.image)
      for (const { id } of server['os-extended-volumes:volumes_attached']) await waitForIdleVolume(context, id)
    await serverAction(context, context.id, { createImage: { name: imageName(token) } })
  }
  await waitForIdleServer(context, context.id, 'upload its image')
  const isAbandoned = deadline(context, AFTER_UPLOAD_MILLIS)
  await poll(context, `image ${imageName(token)} to become active`, async () => {
    const [image] = await findImages(context, token)
    // Nova deletes an image that it could not fill.
    if (!image || image.status === 'killed' || (image.status !== 'active' && isAbandoned()))
      throw await serverFailure(context, context.id, 'make an image')
    const statuses = await Promise.all(volumeSnapshots(image).map((id) => snapshotStatus(context, id)))
    if (statuses.includes('error'))
      throw new Failure('Rejected', `Cinder failed to snapshot a volume of server ${context.id}`)
    return image.status === 'active' && !statuses.includes('creating')
  })
}

async function restore(context: ServerContext, token: string): Promise<void> {
  const [image] = await findImages(context, token)
  if (!image) throw new Failure('Rejected', `The snapshot's image ${imageName(token)} no longer exists`)
  if (volumeSnapshots(image).length > 0) {
    throw new Failure('Rejected', `Server ${context.id} boots from a volume, which Nova cannot restore in place`, {
      hint: `Boot a new server from image ${image.id}.`,
    })
  }
  await whileChangeable(context, context.id, async () => {
    if ((await concludeRebuild(context)) && lastBuilt(context)?.image === image.id) return
    await rebuild(context, { ...lastBuilt(context), image: image.id, standsFor: context.properties.image }, {})
  })
}

/** A back end that finds a snapshot busy, as Ceph does while volumes are cloned from it, puts it back to `available`. */
async function busySnapshotFailure(context: ServerContext, id: string): Promise<Failure> {
  const clones = (await listFiltered(context, 'volumes', {})).filter((volume) => volume['snapshot_id'] === id)
  return new Failure('InUse', `Cinder kept snapshot ${id}, because its back end finds it in use`, {
    blockedBy: clones.map((volume) => ({ type: 'volume', id: idOf(volume) })),
    hint: 'Delete the volumes that were made from it.',
  })
}

async function remove(context: ServerContext, token: string): Promise<void> {
  for (const image of await findImages(context, token)) {
    for (const id of volumeSnapshots(image)) {
      if ((await snapshotStatus(context, id)) !== 'deleting') await cinder(context).delete(['snapshots', id])
      await poll(context, `volume snapshot ${id} to be deleted`, async () => {
        const status = await snapshotStatus(context, id)
        if (status === 'error_deleting') throw new Failure('Rejected', `Cinder failed to delete snapshot ${id}`)
        if (status === 'available') throw await busySnapshotFailure(context, id)
        return status === undefined
      })
    }
    await context.cloud.api('image', context).delete(['images', image.id])
  }
}

export const serverSnapshots: Snapshots<Cloud, ServerSchema> = { take, restore, remove }
