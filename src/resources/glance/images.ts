import { boolean, listOf, string } from '../../engine/resource/schema.ts'
import { members, separately } from '../rest/membership.ts'
import { problemIf } from '../common/property-rules.ts'
import { textOf } from '../common/response.ts'
import { restResource } from '../rest/rest-resource.ts'
import { containerFormat, diskFormat, glance, image, imageProperties } from './image-resource.ts'

const properties = {
  ...imageProperties,
  disk_format: diskFormat('vhdx', 'ploop'),
  container_format: containerFormat('docker'),
  protected: imageProperties.protected.updatable(),
  os_version: string('The version of the operating system.').updatable(),
  visibility: string('Who can see it.')
    .oneOf('public', 'private', 'community', 'shared')
    .default('private')
    .updatable(),
  members: listOf('The projects that a `shared` image is offered to.', string('An id.')).updatable().sentAs(false),
  active: boolean('While false, nobody can boot or download it. For administrators.')
    .default(true)
    .updatable()
    .sentAs(false),
}

export const webImage = restResource<typeof properties>('OS::Glance::WebImage', {
  ...image,
  summary: 'An image that Glance downloads from a URL.',
  holdsData: false,
  properties,
  validate: (given) => [
    ...image.validate(given),
    ...problemIf(
      given.members?.length && (given.visibility ?? 'shared') !== 'shared',
      'members',
      'It needs "visibility: shared".',
    ),
  ],
  separately: {
    members: separately<typeof properties>({
      property: 'members',
      wanted: (given) => members(given.members),
      goesFirst: ({ visibility }) => visibility !== 'shared',
      /** Glance keeps, but hides, the members of an image that is not shared. */
      async current(context) {
        if ((await glance(context).read('images', context.id))?.visibility !== 'shared') return members()
        const all = await glance(context).list(['images', context.id, 'members'], 'members')
        return members(all.map(({ member_id }) => textOf(member_id)))
      },
      async add(context, entries) {
        for (const member of entries.keys()) await glance(context).post(['images', context.id, 'members'], { member })
      },
      async remove(context, keys) {
        for (const member of keys) await glance(context).delete(['images', context.id, 'members', member])
      },
    }),
    active: {
      async apply(context, live) {
        const { active } = context.properties
        if (active === (live.status !== 'deactivated')) return
        await glance(context).raw('POST', ['images', context.id, 'actions', active ? 'reactivate' : 'deactivate'])
      },
      isApplied: (context, live) => context.properties.active === (live.status !== 'deactivated'),
      actual: (_context, live) => live.status !== 'deactivated',
    },
    ...image.separately,
  },
})

const retiredProperties = {
  ...imageProperties,
  is_public: boolean('Whether every project can see it. For administrators.').default(false).sentAs(false),
}

export const retiredImage = restResource<typeof retiredProperties>('OS::Glance::Image', {
  ...image,
  summary: "An image from a URL. Retired with Glance's first API, and served as an OS::Glance::WebImage.",
  holdsData: false,
  properties: retiredProperties,
  body: (fields, { is_public }) => ({ ...fields, visibility: is_public ? 'public' : 'private' }),
  origins: { visibility: 'is_public' },
})
