import { z } from 'zod'
import type { AdoptEntry } from '../../../engine/model/desired-state.ts'
import { Failure } from '../../../engine/model/failure.ts'
import type { AdoptedResource } from '../../../engine/index.ts'
import { childPath } from '../../../engine/model/path.ts'
import type { Adoption } from '../../../client/plan/check-adoption.ts'
import { type HeatClient, type HeatResource, nestedStackOf, type StackAddress } from '../heat-client.ts'
import { whyBoundToHeat } from './blockers.ts'
import { guestResults, type LocatedResource, pollsHeat } from './guest-results.ts'

/** The attribute that holds what a type generated. It has the same name in the type's `data`. */
const GENERATED = new Map([
  ['OS::Heat::RandomString', 'value'],
  ['OS::Nova::KeyPair', 'private_key'],
])
const SCALING_GROUPS = ['OS::Heat::AutoScalingGroup', 'OS::Heat::InstanceGroup', 'AWS::AutoScaling::AutoScalingGroup']

function oldestFirst(resources: readonly HeatResource[]): string[] {
  const age = ({ creation_time: time, resource_name: name }: HeatResource): string => `${time} ${name}`
  return resources.toSorted((a, b) => (age(a) < age(b) ? -1 : 1)).map(({ resource_name: name }) => name)
}

/** What Heat has at each path. A nested stack is read when the dry run of the adoption reaches it. */
export class HeatInventory implements Adoption {
  readonly adopt = new Map<string, string>()
  readonly adoptData = new Map<string, AdoptEntry>()
  /** By path, the resources that cannot leave Heat, and why. */
  readonly boundToHeat = new Map<string, string>()
  /** The built-in type at each path that the template has. */
  readonly visited = new Map<string, string>()
  /** The stacks that must each be abandoned in Heat. */
  readonly stacks: StackAddress[] = []
  /** By path, the nested stacks. Abandoning their root leaves them in Heat's database. */
  readonly nestedStacks = new Map<string, StackAddress>()
  /** By path, the ids of the servers whose agents poll Heat. */
  readonly pollingServers = new Map<string, string>()
  readonly #heat: HeatClient
  readonly #resources = new Map<string, LocatedResource>()

  private constructor(heat: HeatClient) {
    this.#heat = heat
  }

  static async of(heat: HeatClient, stack: StackAddress): Promise<HeatInventory> {
    const inventory = new HeatInventory(heat)
    inventory.stacks.push(stack)
    inventory.adoptData.set('', { id: stack.id })
    await inventory.#listMembers('', stack)
    return inventory
  }

  /** The paths of resources that Heat has created, and that the template does not have. */
  notInTemplate(): string[] {
    const made = [...this.#resources].filter(([, { resource }]) => resource.physical_resource_id)
    return made.map(([path]) => path).filter((path) => !this.visited.has(path))
  }

  async onResource(adopted: AdoptedResource): Promise<void> {
    const { path, type, kind, declaredType, external } = adopted
    this.visited.set(path, type)
    const located = this.#resources.get(path)
    if (!located) throw new Failure('Template', 'Heat has no such resource, so applying the HeatStack would create it')
    const { resource_status: status, physical_resource_id: id } = located.resource
    const usable = status === 'CHECK_FAILED' || (status.endsWith('_COMPLETE') && !/^(INIT|DELETE)_/.test(status))
    if (!usable) throw new Failure('Template', `it is ${status} in Heat; mend it there first`)
    const whyBound = whyBoundToHeat(type)
    if (whyBound) this.boundToHeat.set(path, `${declaredType}: ${whyBound}`)
    if (external) return
    // Heat gives no id to some resources, such as a Delay. Those are found by their properties, and what stands in
    // for the id must differ between stacks, since no two may adopt the same one.
    if (kind === 'object') this.adopt.set(path, id || `heat:${located.stack.id}/${located.resource.resource_name}`)
    if (await pollsHeat(this.#heat, type, located)) this.pollingServers.set(path, id ?? '')
    const adoptData =
      kind === 'composite' ? await this.#ofStack(adopted, located) : await this.#ofLeaf(adopted, located)
    if (Object.keys(adoptData).length > 0) this.adoptData.set(path, adoptData)
  }

  async #listMembers(path: string, stack: StackAddress): Promise<HeatResource[]> {
    const resources = await this.#heat.resources(stack)
    for (const resource of resources) this.#resources.set(childPath(path, resource.resource_name), { stack, resource })
    return resources
  }

  async #ofStack({ path, type }: AdoptedResource, { stack, resource }: LocatedResource): Promise<AdoptEntry> {
    const nested = type === 'OS::Heat::Stack' ? await this.#separateStack(resource) : nestedStackOf(resource)
    if (!nested) return {}
    if (type !== 'OS::Heat::Stack') this.nestedStacks.set(path, nested)
    const members = await this.#listMembers(path, nested)
    if (SCALING_GROUPS.includes(type)) return { ...nested, members: oldestFirst(members) }
    if (type !== 'OS::Heat::ResourceGroup') return nested
    const listed = await this.#heat.attribute(stack, resource.resource_name, 'removed_rsrc_list')
    const removed = z.array(z.string()).safeParse(listed).data
    if (!removed) throw new Failure('Template', 'Heat does not say which members it has removed from the group')
    return { ...nested, removed }
  }

  async #separateStack({ physical_resource_id: id }: HeatResource): Promise<StackAddress> {
    const stack = id ? await this.#heat.find(id) : undefined
    if (!stack) throw new Failure('Template', 'its stack is in another region or project; import that one on its own')
    this.stacks.push(stack)
    return stack
  }

  async #ofLeaf({ type, kind }: AdoptedResource, { stack, resource }: LocatedResource): Promise<AdoptEntry> {
    const { resource_name: name, physical_resource_id: id } = resource
    const identity = {
      ...(kind === 'local' && id && z.guid().safeParse(id).success && { id }),
      // For some types, Heat uses the physical name as the id.
      ...(id?.startsWith(`${stack.name}-${name}-`) && { name: id }),
    }
    const attribute = GENERATED.get(type)
    if (attribute === undefined) return { ...identity, ...(await guestResults(this.#heat, type, { stack, resource })) }
    const value = await this.#heat.attribute(stack, name, attribute)
    if (typeof value !== 'string') throw new Failure('Template', `Heat does not reveal its ${attribute}`)
    return value === '' ? identity : { ...identity, secrets: { [attribute]: value } }
  }
}
