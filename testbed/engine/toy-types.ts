import { Failure } from '../../src/engine/model/failure.ts'
import { parseMarker } from '../../src/engine/model/marker.ts'
import { poll } from '../../src/engine/resource/poll.ts'
import type { Catalogue } from '../../src/engine/resource/catalogue.ts'
import type { ResourceContext } from '../../src/engine/resource/context.ts'
import type { ObjectType, ResourceType } from '../../src/engine/resource/resource-type.ts'
import { integer, reference, type Schema, string } from '../../src/engine/resource/schema.ts'
import { fromPlain } from '../../src/hot/value/plain.ts'
import type { Dict } from '../../src/hot/value/value.ts'
import { healthFrom } from '../../src/resources/common/health.ts'
import { heatService } from '../../src/resources/heat/index.ts'
import { EXCLUSIVE, type Fields, type Kind, type ToyCloud } from './toy-cloud.ts'

/** One process's way to the cloud. `method` is as in HTTP: only a POST is unsafe to repeat. */
export interface Line {
  call<T>(
    method: 'GET' | 'POST' | 'PUT' | 'DELETE',
    context: ResourceContext<Line>,
    effect: (cloud: ToyCloud) => T,
  ): Promise<T>
}

const UNMARKED = 'stranger'

type Toy = ResourceContext<Line>

const get = (context: Toy) => context.cloud.call('GET', context, (cloud) => cloud.read(context.id))
const put = (context: Toy, fields: Fields) =>
  context.cloud.call('PUT', context, (cloud) => cloud.update(context.id, fields))
const pick = (context: Toy, names: Iterable<string>) =>
  Object.fromEntries([...names].map((name) => [name, context.properties[name]])) as Fields

function toy(kind: Kind, schema: Schema, more: Partial<ObjectType<Line>> = {}): ObjectType<Line> {
  const exclusive = EXCLUSIVE[kind] ?? ''
  const properties: Schema = { name: string('Its name.').updatable(), ...schema }
  return {
    kind: 'object',
    name: `Toy::${kind}`,
    summary: `A toy ${kind}.`,
    properties,
    attributes: { name: 'Its name.' },
    create: (context) =>
      context.cloud.call('POST', context, (cloud) => cloud.create(kind, context.marker, context.properties as Fields)),
    find: (context) =>
      context.cloud.call('GET', context, (cloud) =>
        cloud.ofKind(kind).flatMap(({ id, marker }) => (parseMarker(marker).key === context.key ? [id] : [])),
      ),
    markers: {
      read: async (context) => {
        const marker = (await get(context))?.marker
        return marker === UNMARKED ? undefined : marker
      },
      write: (context, marker = UNMARKED) =>
        context.cloud.call('PUT', context, (cloud) => cloud.mark(context.id, marker)),
      list: (context) =>
        context.cloud.call('GET', context, (cloud) =>
          cloud.ofKind(kind).flatMap(({ id, marker }) => (marker === UNMARKED ? [] : [{ id, marker }])),
        ),
    },
    completeCreate: (context) =>
      poll(context, `the ${kind} to be ready`, async () => {
        const thing = await get(context)
        if (!thing) throw new Failure('Rejected', `${context.id} could not be found`)
        if (thing.readyAt > context.clock.now()) return false
        if (thing.error) throw new Failure('Capacity', 'No valid host was found')
        return true
      }).then(() => undefined),
    update: (context, { changed }) => put(context, pick(context, changed)),
    delete: (context) => context.cloud.call('DELETE', context, (cloud) => cloud.delete(context.id)),
    read: async (context) => {
      const thing = await get(context)
      return thing && (fromPlain(thing.fields) as Dict)
    },
    async check(context) {
      const thing = await get(context)
      if (!thing) return { kind: 'missing' }
      if (thing.error) return { kind: 'unhealthy', reason: 'it is in ERROR' }
      const changed = Object.keys(properties).filter((name) => thing.fields[name] !== context.properties[name])
      return healthFrom(Object.fromEntries(changed.map((name) => [name, { actual: thing.fields[name] }])))
    },
    exclusives: (given) =>
      given[exclusive] === undefined
        ? []
        : [{ key: `${exclusive}:${given[exclusive]}`, releasable: kind === 'port' || kind === 'server' }],
    release: (context) =>
      context.cloud.call(
        'PUT',
        context,
        (cloud) => void (cloud.things.has(context.id) && cloud.update(context.id, { [exclusive]: undefined })),
      ),
    reclaim: (context) => put(context, pick(context, [exclusive])),
    ...more,
  }
}

const types: ResourceType<Line>[] = [
  toy('net', { cidr: string('Unique.'), zone: string('Replaces.') }),
  toy('port', { net: string('Its network.').required(), ip: string('Unique.').updatable(), zone: string('Replaces.') }),
  toy(
    'server',
    {
      port: string('Held by one server at a time.').updatable(),
      flavor: string('Replaces.'),
      image: reference('glance.image', 'Rebuilds.').updatable(),
      disk: string('A volume that is deleted with it.'),
      boot: integer('Seconds to build.'),
    },
    {
      hasDisks: true,
      deletesAlong: ({ properties: { disk } }) => (disk ? [String(disk)] : []),
      classify: ({ changed }) => (changed.has('image') ? { action: 'rebuild', because: ['image'] } : undefined),
      suspend: (context) => put(context, { power: 'off' }),
      resume: (context) => put(context, { power: 'on' }),
    },
  ),
  toy(
    'volume',
    { size: integer('Only grows.').default(1).updatable(), zone: string('Replaces.') },
    {
      holdsData: true,
      classify({ before, after }) {
        if (Number(after.size) < Number(before.size))
          return { action: 'refuse', because: ['size'], message: 'Shrinking is not supported' }
        return after.size === before.size ? undefined : { action: 'update', irreversible: ['size'] }
      },
      snapshots: {
        take: (context, token) =>
          context.cloud.call(
            'PUT',
            context,
            (cloud) => void cloud.snapshots.set(token, cloud.things.get(context.id)?.fields.contents),
          ),
        restore: (context, token) =>
          context.cloud.call('PUT', context, (cloud) =>
            cloud.update(context.id, { contents: cloud.snapshots.get(token) }),
          ),
        remove: (context, token) =>
          context.cloud.call('DELETE', context, (cloud) => void cloud.snapshots.delete(token)),
      },
    },
  ),
  toy(
    'link',
    { server: string('The server.').required(), volume: string('The volume.').required() },
    {
      link: true,
      markers: undefined,
      recover: (context) =>
        context.cloud.call(
          'GET',
          context,
          (cloud) =>
            cloud
              .ofKind('link')
              .find(
                ({ fields }) =>
                  fields.volume === context.properties.volume && fields.server === context.properties.server,
              )?.id,
        ),
    },
  ),
  ...(heatService.types as unknown as ResourceType<Line>[]),
]

export const toyCatalogue: Catalogue<Line> = {
  types: new Map(types.map((type) => [type.name, type])),
  missing: new Map(),
}
