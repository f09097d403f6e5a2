import { Failure } from '../../engine/model/failure.ts'
import { marksSamePath } from '../../engine/model/marker.ts'
import type { ResourceContext } from '../../engine/resource/context.ts'
import { boolean, integer, list, map, type Property, string } from '../../engine/resource/schema.ts'
import type { Json, JsonObject } from '../../hot/value/plain.ts'
import { str } from '../../hot/value/python.ts'
import { objectIn, objectsIn } from '../../openstack/http/fields.ts'
import type { Api, Cloud } from '../cloud/cloud.ts'
import type { RestDeclaration } from '../rest/declaration.ts'
import { entriesOf, members, separately, settings } from '../rest/membership.ts'
import type { HookContext } from '../common/hook-context.ts'
import { readData, saveData } from '../common/resource-data.ts'
import { problemIf } from '../common/property-rules.ts'
import { idOf, textOf, textsOf } from '../common/response.ts'
import { dropEmpty } from '../rest/unique-name.ts'
import { imageUsers } from './image-users.ts'
import { imageMarking, markerField } from './image-marking.ts'

const UUID = '^([0-9a-fA-F]){8}-([0-9a-fA-F]){4}-([0-9a-fA-F]){4}-([0-9a-fA-F]){4}-([0-9a-fA-F]){12}$'
const AMAZON = ['ami', 'ari', 'aki']

export function diskFormat(...more: readonly string[]): Property<string> {
  return string('The format of the disk.')
    .oneOf(...AMAZON, 'vhd', 'vmdk', 'raw', 'qcow2', 'vdi', 'iso', ...more)
    .required()
}

export function containerFormat(...more: readonly string[]): Property<string> {
  return string('What the disk is wrapped in.')
    .oneOf(...AMAZON, 'bare', 'ova', 'ovf', ...more)
    .required()
}

export const imageProperties = {
  name: string('Defaults to a name made from the stack and the resource.'),
  id: string('Its id, which Glance never gives out twice. By default, a random one.'),
  location: string('The URL that Glance downloads it from.').required().sentAs(false),
  disk_format: diskFormat(),
  container_format: containerFormat(),
  min_disk: integer('The smallest disk that it boots on, in GiB.').range({ min: 0 }).default(0),
  min_ram: integer('The least memory that it boots with, in MiB.').range({ min: 0 }).default(0),
  protected: boolean("Whether Glance refuses to delete it, which also stops the stack's delete.")
    .default(false)
    .sentAs(false),
  tags: list('Its tags. Tags that others add stay.').updatable().sentAs(false),
  architecture: string('The CPU architecture.').updatable(),
  os_distro: string('The operating system, such as `ubuntu`.').updatable(),
  kernel_id: string('The image of the kernel, for an `ami`.').pattern(UUID).updatable(),
  ramdisk_id: string('The image of the initial RAM disk, for an `ami`.').pattern(UUID).updatable(),
  owner: string('The id of the project that owns it. For administrators.').updatable(),
  extra_properties: map('More properties, such as `hw_disk_bus`.').default({}).updatable().sentAs(false),
}
type ImageContext = ResourceContext<Cloud, typeof imageProperties>

export function glance(context: HookContext): Api {
  return context.cloud.api('image', context)
}

/** Null removes a property. */
function patch(context: HookContext, fields: Iterable<readonly [string, Json | undefined]>): Promise<unknown> {
  const steps = [...fields].map(([field, value]) => {
    const path = `/${field.replaceAll('~', '~0').replaceAll('/', '~1')}`
    return value === null ? { op: 'remove', path } : { op: 'add', path, value }
  })
  const headers = { 'content-type': 'application/openstack-images-v2.1-json-patch' }
  return glance(context).patch(['images', context.id], steps, { headers })
}

async function currentTags(context: HookContext): Promise<string[]> {
  return textsOf((await glance(context).read('images', context.id))?.tags)
}

/** A tag may have a slash, so not every one can be set or deleted by its URL. */
async function changeTags(context: HookContext, change: (tags: string[]) => string[]): Promise<void> {
  await patch(context, [['tags', change(await currentTags(context))]])
}

async function requireWebDownload(context: HookContext): Promise<void> {
  const methods = textsOf(objectIn((await glance(context).find(['info', 'import']))?.['import-methods']).value)
  if (methods.includes('web-download')) return
  const message = `This type needs Glance's import method "web-download"; this cloud has ${methods.join(', ') || 'none'}.`
  throw new Failure('Template', message, { hint: 'Upload the image by other means, and refer to it by name.' })
}

const REQUESTED = 'requested'
const BUSY = ['queued', 'saving', 'uploading', 'importing']

/** Glance writes how much it has copied into a task's message once the download is complete. */
function stageOf({ status, message }: JsonObject): string {
  if (status === 'pending') return 'has not been started by any worker'
  return textOf(message) ? 'is copying the data to the store' : 'is still reading the URL'
}

/** A slow download does not touch its task, so it looks like a stalled one. An import without a task cannot end. */
async function requireRunningTask(context: ImageContext, tasks: readonly JsonObject[]): Promise<void> {
  const running = tasks.find(({ status }) => status === 'pending' || status === 'processing')
  if (running)
    return context.waitingFor(`image ${context.id} to be imported (its task ${idOf(running)} ${stageOf(running)})`)
  if (!readData(context, REQUESTED)) return
  const status = textOf((await glance(context).read('images', context.id))?.status)
  if (!BUSY.includes(status)) return
  throw new Failure('Rejected', `Image ${context.id} is ${status}, and Glance no longer has a task that imports it.`, {
    hint: "Glance gives no reason; the operator of the cloud can find it in Glance's log.",
  })
}

/** An image is `queued` before its import, and usually again after one that failed. */
async function download(context: ImageContext): Promise<void> {
  const api = glance(context)
  const live = await api.read('images', context.id)
  if (!live || !BUSY.includes(textOf(live.status))) return
  const isQueued = live.status === 'queued'
  if (isQueued && !live.os_glance_import_task && !readData(context, REQUESTED)) {
    await patch(context, Object.entries(markerField(live, context.marker)))
    const method = { name: 'web-download', uri: context.properties.location }
    await api.post(['images', context.id, 'import'], { method })
    return saveData(context, REQUESTED, true)
  }
  // Before Wallaby, Glance does not list an image's tasks.
  const listed = await api.find(['images', context.id, 'tasks'])
  const tasks = objectsIn(listed?.tasks)
  const failed = tasks.find(({ status }) => status === 'failure')
  if (!failed && !(isQueued && live.os_glance_failed_import)) return listed && requireRunningTask(context, tasks)
  const message = `Glance could not download image ${context.id}. ${textOf(failed?.message)}`.trim()
  throw new Failure('Rejected', message, { property: 'location', hint: 'Check that the cloud can reach the URL.' })
}

/** The list of the project's images lacks one that an administrator made for another owner. */
async function recoverForOwner(context: ImageContext): Promise<string | undefined> {
  const { owner } = context.properties
  if (!owner || owner === context.cloud.projectId) return undefined
  const images = await glance(context).list(['images'], 'images', { query: { owner, visibility: 'all' } })
  const found = images.find((each) => marksSamePath(imageMarking.markerOf(each) ?? '', context.marker))
  return found && idOf(found)
}

/** What both image types have in common. */
export const image = {
  service: 'image',
  collection: 'images',
  item: 'image',
  notRun: "The lab has no web-download: the import request is checked against Glance's source, and all else was run.",
  attributes: {},
  marking: imageMarking,
  recover: recoverForOwner,
  statuses: { busy: BUSY, failed: ['killed'] },
  translate: dropEmpty('name', 'id', 'owner', 'architecture', 'os_distro', 'os_version'),
  validate: ({ container_format: container, disk_format: disk }) =>
    problemIf(AMAZON.includes(container) && disk && disk !== container, 'disk_format', `It must be ${container} too.`),
  // Glance's image conversion sets both formats during the import, and nobody can change them afterwards.
  normalise: ({ disk_format: _, container_format: __, ...fields }: JsonObject) => fields,
  blockers: imageUsers,
  requires: requireWebDownload,
  whileBusy: download,
  updateWith: ({ context }: { context: HookContext }, fields: JsonObject) =>
    patch(
      context,
      Object.entries(fields).map(([field, value]) => [field, value === '' ? null : value]),
    ),
  cleared: { owner: (context: HookContext) => context.cloud.projectId },
  separately: {
    tags: separately<typeof imageProperties>({
      property: 'tags',
      ownsStated: true,
      wanted: ({ tags }) => members(tags?.map((tag) => str(tag))),
      current: async (context) => members(await currentTags(context)),
      add: (context, added) => changeTags(context, (tags) => [...tags, ...added.keys()]),
      remove: (context, removed) => changeTags(context, (tags) => tags.filter((tag) => !removed.includes(tag))),
    }),
    extra_properties: separately<typeof imageProperties>({
      property: 'extra_properties',
      wanted: ({ extra_properties }) => settings(extra_properties),
      current: async (context) => entriesOf((await glance(context).read('images', context.id)) ?? {}),
      add: patch,
      remove: (context, keys) =>
        patch(
          context,
          keys.map((key) => [key, null]),
        ),
    }),
    // Set once the data is there, so that an image whose download failed can be cleaned up.
    protected: {
      async apply(context, live) {
        const wanted = context.properties.protected
        if (live.protected !== wanted) await patch(context, [['protected', wanted]])
      },
      isApplied: (context, live) => live.protected === context.properties.protected,
      actual: (_context, live) => live.protected,
    },
  },
} satisfies Omit<RestDeclaration<typeof imageProperties>, 'summary' | 'properties'>
