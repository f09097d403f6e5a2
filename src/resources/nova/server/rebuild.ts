import { createHash } from 'node:crypto'
import { z } from 'zod'
import { Failure } from '../../../engine/model/failure.ts'
import type { Change } from '../../../engine/resource/resource-type.ts'
import { fromPlain, type JsonObject } from '../../../hot/value/plain.ts'
import { readVolume } from '../../clients/cinder.ts'
import type { RequestOptions } from '../../cloud/cloud.ts'
import { MARKER_KEY } from '../../common/marker.ts'
import {
  serverAction,
  nova,
  waitForIdleServer,
  requireMicroversion,
  type Server,
  serverFailure,
} from '../../clients/nova.ts'
import { readData } from '../../common/resource-data.ts'
import { personality } from './boot.ts'
import type { ServerContext, ServerSchema } from './schema.ts'
import { encodedUserData } from './user-data.ts'

/** What the server was last rebuilt with. `image` is a snapshot's when it stands in for the template's. */
const builtShape = z.object({ image: z.string(), standsFor: z.string().optional(), userData: z.string().optional() })
type Built = z.infer<typeof builtShape>
const pendingShape = z.object({ token: z.string(), built: builtShape })

function digest(userData: string): string {
  return createHash('sha256').update(userData).digest('hex')
}

export function lastBuilt(context: ServerContext): Built | undefined {
  return readData(context, 'built', builtShape)
}

/** The image as the template knows it. Undefined for a server that boots from a volume. */
export function imageOf(context: ServerContext, server: Server): string | undefined {
  const built = lastBuilt(context)
  return (built && built.image === server.image?.id ? built.standsFor : undefined) ?? server.image?.id
}

/**
 * A member cannot see a server's user data, so the cloud's state does not tell whether a rebuild took place, and to
 * repeat one wipes the disk. The request therefore carries a token beside the marker. True if one was pending and succeeded.
 */
export async function concludeRebuild(context: ServerContext): Promise<boolean> {
  const pending = readData(context, 'rebuilding', pendingShape)
  if (!pending) return false
  const server = await waitForIdleServer(context, context.id, 'rebuild')
  const succeeded = server.status !== 'ERROR' && Boolean(server.metadata[MARKER_KEY]?.endsWith(pending.token))
  await context.save({ rebuilding: undefined, ...(succeeded && { built: fromPlain(pending.built) }) })
  return succeeded
}

export async function rebuild(
  context: ServerContext,
  built: Built,
  body: JsonObject,
  options?: RequestOptions,
): Promise<void> {
  const token = context.random.uuid()
  const server = await waitForIdleServer(context, context.id)
  await context.save({ rebuilding: fromPlain({ token, built }) })
  const metadata = { ...server.metadata, [MARKER_KEY]: `${context.marker} ${token}` }
  const adminPass = context.properties.admin_pass || undefined
  // From 2.93 on, a rebuild also overwrites the volume that a server boots from.
  const keepingVolume = (await nova(context).supports('2.93')) ? { microversion: '2.92' } : {}
  const action = { rebuild: { imageRef: built.image, metadata, adminPass, ...body } }
  await serverAction(context, context.id, action, { ...keepingVolume, ...options })
  if (!(await concludeRebuild(context))) throw await serverFailure(context, context.id, 'rebuild')
}

/** Nova asks for the image that the boot volume was made from, and before 2.93 leaves the volume as it is. */
async function bootVolumeImage(context: ServerContext, server: Server): Promise<string> {
  const volumes = await Promise.all(
    server['os-extended-volumes:volumes_attached'].map(({ id }) => readVolume(context, id)),
  )
  const device = (volume: (typeof volumes)[number]): string => volume?.attachments[0]?.device ?? ''
  const [root] = volumes.toSorted((a, b) => device(a).localeCompare(device(b)))
  const image = root?.volume_image_metadata?.image_id
  if (image) return image
  const message = `Server ${context.id} cannot be rebuilt, because its boot volume was not made from an image`
  throw new Failure('Rejected', message, { hint: 'Set user_data_update_policy to REPLACE.' })
}

/** Rebuilds if the change calls for it and that has not happened yet. True if the server was rebuilt. */
export async function rebuildAsNeeded(
  context: ServerContext,
  { before, after, changed }: Change<ServerSchema>,
): Promise<boolean> {
  const resumed = await concludeRebuild(context)
  const server = await waitForIdleServer(context, context.id)
  const had = lastBuilt(context)?.userData
  const newData =
    changed.has('user_data') &&
    after.user_data_update_policy === 'REBUILD' &&
    digest(after.user_data) !== (had ?? digest(before.user_data))
  const newImage = changed.has('image') && Boolean(after.image) && imageOf(context, server) !== after.image
  if (!newData && !newImage) return resumed
  const image = after.image || (await bootVolumeImage(context, server))
  const preserve = { preserve_ephemeral: after.image_update_policy === 'REBUILD_PRESERVE_EPHEMERAL' }
  if (newData) {
    await requireMicroversion(nova(context), '2.57', 'user_data')
    const body = { ...preserve, user_data: encodedUserData(context) ?? null }
    await rebuild(context, { image, userData: digest(after.user_data) }, body, { microversion: '2.57' })
  } else {
    const files = await personality(context)
    await rebuild(context, { image, userData: had }, { ...preserve, ...files.body }, files.options)
  }
  return true
}
