import { randomUUID } from 'node:crypto'
import { STATUS_CODES } from 'node:http'
import { z } from 'zod'
import { filtered, pageOf } from './paging.ts'
import { accepted, type Actor, NO_CONTENT, ok, owns, parse, refuse, type Service } from './service.ts'
import { timestamp } from './simulation.ts'
import type { Image } from './tables/glance.ts'

export function addImage({ simulation, who }: Actor, name: string, fields: Partial<Image>): Image {
  const owner = { project_id: who.projectId, owner: who.projectId }
  const usual = { visibility: 'private', status: 'active', created_at: timestamp() } as const
  return simulation.images.add({ id: randomUUID(), name, ...owner, ...usual, ...fields })
}

export function findImage(actor: Actor, id: string): Image | undefined {
  const image = actor.simulation.images.get(id)
  return image && (image.visibility === 'public' || owns(actor, image)) ? image : undefined
}

function requireImage(actor: Actor, id: string): Image {
  return findImage(actor, id) ?? refuse(404, `No image found with ID ${id}`)
}

function show({ project_id: _, fields, ...image }: Image): object {
  return {
    disk_format: 'raw',
    container_format: 'bare',
    size: 2 ** 20,
    min_disk: 0,
    min_ram: 0,
    tags: [],
    ...image,
    ...fields,
  }
}

function requireOwnImage(actor: Actor, id: string): Image {
  const image = requireImage(actor, id)
  return owns(actor, image) ? image : refuse(403, 'You are not permitted to modify this image.')
}

/** With `newer` the cloud stores its images on Ceph, where the disks of servers and volumes are clones of them. */
function hasClones({ simulation }: Actor, { id, fields }: Image): boolean {
  const disks = [...simulation.nova.servers.all(), ...simulation.cinder.volumes.all()]
  return simulation.newer && fields !== undefined && disks.some(({ imageId }) => imageId === id)
}

const creatable = z.looseObject({ name: z.string().max(255), id: z.string().optional() })
const patchShape = z.array(
  z.object({ op: z.enum(['add', 'replace', 'remove']), path: z.string().max(256), value: z.unknown().optional() }),
)
const importShape = z.object({ method: z.object({ name: z.literal('web-download'), uri: z.url() }) })

export const glance: Service = {
  name: 'image',
  version: 'v2',
  routes: {
    'GET images'(call) {
      const name = call.url.searchParams.get('name')?.replace(/^eq:/, '').toLowerCase()
      const named = call.simulation.images
        .all()
        .filter((image) => name === undefined || image.name.toLowerCase() === name)
      const visible = filtered(call, named, ['owner', 'status', 'visibility']).filter(({ id }) => findImage(call, id))
      const { rows, next } = pageOf(call.url, visible.toReversed())
      return ok({ images: rows.map(show), next: next && `/v2/images${next.search}` })
    },
    'GET images/:': (call, id) => ok(show(requireImage(call, id))),
    'GET info/import': () => ok({ 'import-methods': { value: ['web-download'] } }),
    'POST images'(call) {
      const { name, id = randomUUID(), ...fields } = parse(creatable, call.body)
      if (call.simulation.images.get(id)) refuse(409, `Image with identifier ${id} already exists!`)
      return {
        status: 201,
        body: show(addImage(call, name, { id, status: 'queued', fields: { protected: false, ...fields } })),
      }
    },
    'PATCH images/:'(call, id) {
      const image = requireOwnImage(call, id)
      const fields = new Map(Object.entries(image.fields ?? {}))
      for (const { op, path, value } of parse(patchShape, call.body)) {
        const field = path.slice(1).replaceAll('~1', '/').replaceAll('~0', '~')
        if (op !== 'remove') fields.set(field, value)
        else if (!fields.delete(field)) refuse(409, `Property ${field} does not exist.`)
      }
      image.fields = Object.fromEntries(fields)
      return ok(show(image))
    },
    // Nothing is downloaded. With `newer`, the conversion plug-in makes every image but an ISO raw.
    'POST images/:/import'(call, id) {
      const image = requireOwnImage(call, id)
      parse(importShape, call.body)
      if (image.status !== 'queued') refuse(409, "Image needs to be in 'queued' state to use 'web-download' method")
      image.status = 'importing'
      call.simulation.later(() => {
        if (call.simulation.newer && image.fields?.disk_format !== 'iso')
          image.fields = { ...image.fields, disk_format: 'raw', container_format: 'bare' }
        image.status = 'active'
      })
      return accepted()
    },
    'DELETE images/:'(call, id) {
      const image = requireOwnImage(call, id)
      if (image.fields?.protected) refuse(403, `Image ${id} is protected and cannot be deleted.`)
      if (hasClones(call, image)) refuse(409, `Image ${id} could not be deleted because it is in use.`)
      call.simulation.images.delete(image)
      return NO_CONTENT
    },
  },
  errorBody: ({ status, message }) => ({ message, code: `${status} ${STATUS_CODES[status]}` }),
}
