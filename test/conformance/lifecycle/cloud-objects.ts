import { setTimeout as sleep } from 'node:timers/promises'
import { objectIn, textIn } from '../../../src/openstack/http/fields.ts'
import type { Api, Cloud, Service } from '../../../src/resources/cloud/cloud.ts'
import { api } from '../../../testbed/cloud/cloud.ts'

export interface CloudObject {
  readonly type: string
  readonly id: string
}

/** The types whose physical id can be looked up in the cloud, in the order to delete them. Every cloud lists those with a key. */
const COLLECTIONS = new Map<string, readonly [Service, path: string, key?: string]>([
  ['OS::Nova::Server', ['compute', 'servers', 'servers']],
  ['OS::Nova::KeyPair', ['compute', 'os-keypairs', 'keypairs']],
  ['OS::Nova::ServerGroup', ['compute', 'os-server-groups', 'server_groups']],
  ['OS::Cinder::Volume', ['volume', 'volumes', 'volumes']],
  ['OS::Octavia::Pool', ['load-balancer', 'lbaas/pools']],
  ['OS::Octavia::Listener', ['load-balancer', 'lbaas/listeners']],
  ['OS::Octavia::LoadBalancer', ['load-balancer', 'lbaas/loadbalancers']],
  ['OS::Neutron::FloatingIP', ['network', 'floatingips', 'floatingips']],
  ['OS::Neutron::Port', ['network', 'ports', 'ports']],
  ['OS::Neutron::Router', ['network', 'routers', 'routers']],
  ['OS::Neutron::Subnet', ['network', 'subnets', 'subnets']],
  ['OS::Neutron::Net', ['network', 'networks', 'networks']],
  ['OS::Neutron::SecurityGroup', ['network', 'security-groups', 'security_groups']],
])

/** Direct access to the cloud, behind the operator's back. */
export class CloudObjects {
  readonly #cloud: Cloud

  constructor(cloud: Cloud) {
    this.#cloud = cloud
  }

  async create(type: string, fields: Record<string, string>): Promise<CloudObject> {
    const { service, path } = this.#place(type)
    const item = path.slice(0, -1)
    const made = await service.post([path], { [item]: fields })
    return { type, id: textIn(objectIn(made[item]).id) ?? '' }
  }

  async exists({ type, id }: CloudObject): Promise<boolean> {
    if (!id || !COLLECTIONS.has(type)) return false
    const { service, path } = this.#place(type)
    return (await service.read(path, id)) !== undefined
  }

  async existing<T extends CloudObject>(objects: readonly T[]): Promise<T[]> {
    const found = await Promise.all(objects.map((object) => this.exists(object)))
    return objects.filter((_, index) => found[index])
  }

  /** Waits until each is gone. */
  async delete(...objects: readonly CloudObject[]): Promise<void> {
    const order = [...COLLECTIONS.keys()]
    for (const object of objects.toSorted((a, b) => order.indexOf(a.type) - order.indexOf(b.type))) {
      const { service, path } = this.#place(object.type)
      await service.delete([...path.split('/'), object.id])
      while (await this.exists(object)) await sleep(200)
    }
  }

  /** Finds what a stack made without ever listing it. */
  async named(prefix: string): Promise<CloudObject[]> {
    const lists = [...COLLECTIONS].map(async ([type, [service, path, key]]) => {
      if (!key) return []
      const query = service === 'network' ? { fields: ['id', 'name'] } : {}
      const items = await api(this.#cloud, service).list([path], key, { query })
      const own = items.filter(({ name }) => textIn(name)?.startsWith(prefix))
      return own.map(({ id }) => ({ type, id: textIn(id) ?? '' }))
    })
    return (await Promise.all(lists)).flat()
  }

  async hasOctavia(): Promise<boolean> {
    try {
      await api(this.#cloud, 'load-balancer').get(['lbaas', 'loadbalancers'], { query: { limit: 1 } })
      return true
    } catch (error) {
      if (error instanceof Error && /has no \w+ endpoint/.test(error.message)) return false
      throw error
    }
  }

  #place(type: string): { service: Api; path: string } {
    const [service, path] = COLLECTIONS.get(type) ?? []
    if (!service || !path) throw new Error(`No collection is known for ${type}`)
    return { service: api(this.#cloud, service), path }
  }
}
