import { randomUUID } from 'node:crypto'
import { STATUS_CODES } from 'node:http'
import { filtered, pageOf } from './paging.ts'
import { type Actor, NO_CONTENT, ok, owns, refuse, type Service } from './service.ts'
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

function show({ project_id: _, ...image }: Image): object {
  return { disk_format: 'raw', container_format: 'bare', size: 2 ** 20, min_disk: 0, min_ram: 0, tags: [], ...image }
}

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
    'DELETE images/:'(call, id) {
      const image = requireImage(call, id)
      if (!owns(call, image)) refuse(403, 'You are not permitted to delete this image.')
      call.simulation.images.delete(image)
      return NO_CONTENT
    },
  },
  errorBody: ({ status, message }) => ({ message, code: `${status} ${STATUS_CODES[status]}` }),
}
