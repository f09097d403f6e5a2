import { setTimeout as sleep } from 'node:timers/promises'
import type { JsonObject } from '../src/hot/value/plain.ts'
import { objectIn, objectsIn, textIn } from '../src/openstack/http/fields.ts'
import type { Api, Cloud } from '../src/resources/cloud/cloud.ts'
import { api } from '../testbed/cloud/cloud.ts'
import { numbered } from './templates.ts'

const POLL_MILLIS = 1000

interface Machine {
  readonly port: string
  readonly server: string
  readonly address: string
  readonly volume: string
}

export interface Built {
  readonly net: string
  readonly subnet: string
  readonly router: string
  readonly group: string
  readonly machines: readonly Machine[]
}

async function make(service: Api, collection: string, item: string, fields: JsonObject): Promise<string> {
  return textIn(objectIn((await service.post([collection], { [item]: fields }))[item]).id) ?? ''
}

function firstId(items: readonly JsonObject[]): string {
  return textIn(items[0]?.id) ?? ''
}

/** One list call a second for all that wait on a collection. */
class Lookout {
  readonly #list: () => Promise<JsonObject>
  readonly #collection: string
  #next: Promise<JsonObject[]> | undefined

  constructor(service: Api, collection: string) {
    this.#list = (): Promise<JsonObject> => service.get([collection, 'detail'])
    this.#collection = collection
  }

  /** `status` is undefined for an object that is gone. */
  async until(id: string, status: string | undefined): Promise<void> {
    for (;;) {
      this.#next ??= sleep(POLL_MILLIS)
        .then(async () => objectsIn((await this.#list())[this.#collection]))
        .finally(() => (this.#next = undefined))
      const now = textIn((await this.#next).find((item) => item.id === id)?.status)
      if (now === status) return
      if (now?.toLowerCase().startsWith('error')) throw new Error(`${this.#collection}/${id} is in status ${now}`)
    }
  }
}

/** What `routedServers` describes, by only the necessary calls, each made as soon as it can be. It keeps no record. */
export class Floor {
  readonly #apis: Readonly<Record<'neutron' | 'nova' | 'cinder' | 'glance', Api>>
  readonly #servers: Lookout
  readonly #volumes: Lookout

  constructor(cloud: Cloud) {
    const [nova, cinder] = [api(cloud, 'compute'), api(cloud, 'volume')]
    this.#apis = { nova, cinder, neutron: api(cloud, 'network'), glance: api(cloud, 'image') }
    this.#servers = new Lookout(nova, 'servers')
    this.#volumes = new Lookout(cinder, 'volumes')
  }

  async create(servers: number): Promise<Built> {
    const { neutron, nova, cinder, glance } = this.#apis
    const image = glance.list(['images'], 'images', { query: { name: 'cirros' } }).then(firstId)
    const flavor = nova
      .list(['flavors'], 'flavors')
      .then((all) => firstId(all.filter(({ name }) => name === 'm1.tiny')))
    const outside = neutron.list(['networks'], 'networks', { query: { name: 'public' } }).then(firstId)
    const net = make(neutron, 'networks', 'network', { name: 'floor' })
    const group = make(neutron, 'security-groups', 'security_group', { name: 'floor' })
    const subnet = net.then((id) =>
      make(neutron, 'subnets', 'subnet', { network_id: id, cidr: '10.9.0.0/24', ip_version: 4 }),
    )
    const router = outside.then((id) =>
      make(neutron, 'routers', 'router', { external_gateway_info: { network_id: id } }),
    )
    const routed = Promise.all([router, subnet]).then(([id, subnetId]) =>
      neutron.put(['routers', id, 'add_router_interface'], { subnet_id: subnetId }),
    )
    const machine = async (index: number): Promise<Machine> => {
      const volume = make(cinder, 'volumes', 'volume', { size: 1 })
      const fields = { network_id: await net, fixed_ips: [{ subnet_id: await subnet }], security_groups: [await group] }
      const port = await make(neutron, 'ports', 'port', fields)
      const address = routed.then(async () =>
        make(neutron, 'floatingips', 'floatingip', { floating_network_id: await outside, port_id: port }),
      )
      const boot = { name: `floor-${index}`, imageRef: await image, flavorRef: await flavor, networks: [{ port }] }
      const server = await make(nova, 'servers', 'server', boot)
      await Promise.all([
        this.#servers.until(server, 'ACTIVE'),
        volume.then((id) => this.#volumes.until(id, 'available')),
      ])
      await nova.post(['servers', server, 'os-volume_attachments'], { volumeAttachment: { volumeId: await volume } })
      await this.#volumes.until(await volume, 'in-use')
      return { port, server, address: await address, volume: await volume }
    }
    const machines = await Promise.all(numbered(servers, machine))
    return { net: await net, subnet: await subnet, router: await router, group: await group, machines }
  }

  /** Deleting a server detaches its volume, and deleting a network deletes its subnet. */
  async delete({ net, subnet, router, group, machines }: Built): Promise<void> {
    const { neutron, nova, cinder } = this.#apis
    const unrouted = Promise.all(machines.map(({ address }) => neutron.delete(['floatingips', address]))).then(() =>
      neutron.put(['routers', router, 'remove_router_interface'], { subnet_id: subnet }),
    )
    const stopped = machines.map(async (machine) => {
      await nova.delete(['servers', machine.server])
      await this.#servers.until(machine.server, undefined)
      return machine
    })
    const unplugged = Promise.all(stopped.map(async (machine) => neutron.delete(['ports', (await machine).port])))
    const volumes = stopped.map(async (machine) => {
      const { volume } = await machine
      await this.#volumes.until(volume, 'available')
      await cinder.delete(['volumes', volume])
      await this.#volumes.until(volume, undefined)
    })
    await Promise.all([
      ...volumes,
      unrouted.then(() => neutron.delete(['routers', router])),
      unplugged.then(() => neutron.delete(['security-groups', group])),
      Promise.all([unplugged, unrouted]).then(() => neutron.delete(['networks', net])),
    ])
  }
}
