import { isRetentionNote } from '../../../engine/model/marker.ts'
import type { JsonObject } from '../../../hot/value/plain.ts'
import { objectsIn } from '../../../openstack/http/fields.ts'
import { CloudFailure, hasStatus } from '../../../resources/cloud/cloud-failure.ts'
import type { Cloud, RequestOptions, Service } from '../../../resources/cloud/cloud.ts'
import { markerIn, markerInMetadata, markerInTags, unmarked } from '../../../resources/common/marker.ts'
import { idOf, textOf } from '../../../resources/common/response.ts'
import { HeatClient } from '../heat-client.ts'
import { apiOf } from '../connect.ts'

/** By the key of the list in the answer. */
const COLLECTIONS = {
  networks: ['network', 'networks'],
  subnets: ['network', 'subnets'],
  routers: ['network', 'routers'],
  security_groups: ['network', 'security-groups'],
  ports: ['network', 'ports'],
  floatingips: ['network', 'floatingips'],
  servers: ['compute', 'servers/detail'],
  server_groups: ['compute', 'os-server-groups'],
  volumes: ['volume', 'volumes/detail'],
  loadbalancers: ['load-balancer', 'lbaas/loadbalancers'],
  listeners: ['load-balancer', 'lbaas/listeners'],
  pools: ['load-balancer', 'lbaas/pools'],
  healthmonitors: ['load-balancer', 'lbaas/healthmonitors'],
  l7policies: ['load-balancer', 'lbaas/l7policies'],
} as const satisfies Record<string, readonly [Service, string]>

export type Kind = keyof typeof COLLECTIONS | 'members' | 'rules'

/** Heat lowers a nesting depth that is above its own limit, so this gives every level. */
const HEAT_DEPTH = 100

export interface Inventory {
  /** Oldest first, and without what a stack owns. A member has `pool_id`, and a rule `l7policy_id`. */
  readonly objects: ReadonlyMap<Kind, readonly JsonObject[]>
  /** The ids of what Heat or another HeatStack owns. */
  readonly owned: ReadonlySet<string>
  /** How many objects that leaves out. */
  readonly omitted: number
  /** The names of the networks that the project can see, by id. */
  readonly networkNames: ReadonlyMap<string, string>
}

/** Gives an empty list if the cloud lacks the service or the collection. */
async function optional<T>(cloud: Cloud, service: Service, read: () => Promise<T[]>): Promise<T[]> {
  const required = service === 'compute'
  if (!required && !(await apiOf(cloud, service).url([]).then(Boolean, falseIfUnlisted))) return []
  return read().catch((error: unknown) => {
    if (!required && hasStatus(error, 404)) return []
    throw error
  })
}

/** For a service that is not in the catalog, our client throws a `Credentials` failure without an HTTP status. */
function falseIfUnlisted(error: unknown): false {
  if (error instanceof CloudFailure && error.category === 'Credentials' && error.status === undefined) return false
  throw error
}

function list(
  cloud: Cloud,
  service: Service,
  path: string[],
  key: string,
  options?: RequestOptions,
): Promise<JsonObject[]> {
  return optional(cloud, service, () => apiOf(cloud, service).list(path, key, options))
}

function heatIds(cloud: Cloud): Promise<string[]> {
  return optional(cloud, 'orchestration', async () => {
    const heat = new HeatClient(cloud)
    const resources = await Promise.all((await heat.stacks()).map((stack) => heat.resources(stack, HEAT_DEPTH)))
    return resources.flat().flatMap(({ physical_resource_id: id }) => id || [])
  })
}

async function childrenOf(
  cloud: Cloud,
  parents: readonly JsonObject[],
  kind: 'members' | 'rules',
): Promise<JsonObject[]> {
  const [collection, link] = kind === 'members' ? ['pools', 'pool_id'] : ['l7policies', 'l7policy_id']
  const lists = parents
    .filter((parent) => objectsIn(parent[kind]).length > 0)
    .map(async (parent) => {
      const children = await list(cloud, 'load-balancer', ['lbaas', collection, idOf(parent), kind], kind)
      return children.map((child) => ({ ...child, [link]: parent.id }))
    })
  return (await Promise.all(lists)).flat()
}

/** Whether it has the marker of some HeatStack, of any cluster. */
export function isMarked({ name, description, metadata, tags }: JsonObject): boolean {
  const markable = { description, metadata, tags }
  return markerIn(name) !== undefined || JSON.stringify(unmarked(markable)) !== JSON.stringify(markable)
}

/** A retained object belongs to nobody, and its note is no part of a template. */
function withoutNote(object: JsonObject): JsonObject {
  const { description, metadata, tags } = object
  const marks = [markerIn(description), markerInMetadata(metadata)?.split(' ')[0], markerInTags(tags)]
  return marks.some(isRetentionNote) ? unmarked(object) : object
}

function age(object: JsonObject): string {
  return `${textOf(object.created_at ?? object.created)} ${idOf(object)}`
}

/** `findOwned` says which of some ids the cluster's HeatStacks own. It is needed because some objects have no marker. */
export async function takeInventory(
  cloud: Cloud,
  findOwned: (ids: ReadonlySet<string>) => Promise<readonly string[]>,
): Promise<Inventory> {
  const lists = Object.entries(COLLECTIONS).map(async ([kind, [service, path]]): Promise<[Kind, JsonObject[]]> => {
    const query = service === 'network' || service === 'load-balancer' ? { project_id: cloud.projectId } : {}
    return [kind as Kind, await list(cloud, service, path.split('/'), kind, { query })]
  })
  const [found, inHeat, visible] = await Promise.all([
    Promise.all(lists).then((entries) => new Map(entries)),
    heatIds(cloud),
    list(cloud, 'network', ['networks'], 'networks', { query: { fields: ['id', 'name'] } }),
  ])
  found.set('members', await childrenOf(cloud, found.get('pools') ?? [], 'members'))
  found.set('rules', await childrenOf(cloud, found.get('l7policies') ?? [], 'rules'))
  for (const [kind, objects] of found) found.set(kind, objects.map(withoutNote))
  const all = [...found.values()].flat()
  const rules = (found.get('security_groups') ?? []).flatMap((group) => objectsIn(group.security_group_rules))
  const inCluster = await findOwned(new Set([...all, ...rules].map(idOf)))
  const owned = new Set([...inHeat, ...inCluster, ...all.filter(isMarked).map(idOf)])
  // Nova makes a server's boot volume without a marker.
  for (const volume of found.get('volumes') ?? []) {
    if (objectsIn(volume.attachments).some(({ server_id: id }) => owned.has(textOf(id)))) owned.add(idOf(volume))
  }
  const unowned = (objects: JsonObject[]): JsonObject[] =>
    objects.filter((object) => !owned.has(idOf(object))).toSorted((a, b) => (age(a) < age(b) ? -1 : 1))
  return {
    objects: new Map([...found].map(([kind, objects]) => [kind, unowned(objects)])),
    owned,
    omitted: all.filter((object) => owned.has(idOf(object))).length,
    networkNames: new Map(visible.map((network) => [idOf(network), textOf(network.name)])),
  }
}
