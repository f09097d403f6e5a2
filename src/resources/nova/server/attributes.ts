import { isIP } from 'node:net'
import { z } from 'zod'
import { fromPlain, type Json, type JsonObject, toPlain } from '../../../hot/value/plain.ts'
import { compareText } from '../../../hot/value/python.ts'
import { type Dict, mask, Secret, type Term } from '../../../hot/value/value.ts'
import { objectIn } from '../../../openstack/http/fields.ts'
import { CloudFailure } from '../../cloud/cloud-failure.ts'
import { unmarked } from '../../common/marker.ts'
import { textOf } from '../../common/response.ts'
import { GONE_STATUSES, nova, parseServer, unknownStateFailure } from '../../clients/nova.ts'
import { dictFrom } from '../../common/shown.ts'
import { attachedPorts, type FloatingIp, floatingIpsOn, type Port } from './ports.ts'
import { neutron } from '../../clients/neutron/api.ts'
import { serverAgentSettings } from './agent.ts'
import type { ServerContext } from './schema.ts'

/** The protocol of each kind of console. */
const CONSOLES = new Map([
  ['novnc', 'vnc'],
  ['xvpvnc', 'vnc'],
  ['spice-html5', 'spice'],
  ['rdp-html5', 'rdp'],
  ['serial', 'serial'],
  ['webmks', 'mks'],
])

interface Interface {
  readonly port: Port
  readonly network: JsonObject | undefined
  readonly floating: readonly FloatingIp[]
}

export async function readShown(context: ServerContext): Promise<Dict | undefined> {
  // A list lacks some fields, so this read is not batched.
  const shown = objectIn((await nova(context).find(['servers', context.id]))?.['server'])
  if (!shown['id'] || GONE_STATUSES.includes(textOf(shown['status']))) return undefined
  if (shown['status'] === 'UNKNOWN') throw unknownStateFailure(context.id)
  // An administrator is shown the user data, with whatever secrets went into it.
  return dictFrom({
    ...unmarked(shown),
    'OS-EXT-SRV-ATTR:user_data': undefined,
    os_collect_config: toPlain(mask(serverAgentSettings(context))),
  })
}

/** From Neutron, because Nova's copy of the addresses lags. Only Nova knows their order. */
async function interfacesIn(context: ServerContext, shown: Dict): Promise<Interface[]> {
  const addresses = Object.values(parseServer(toPlain(shown)).addresses).flat()
  const order = addresses.map((address) => address['OS-EXT-IPS-MAC:mac_addr'])
  const place = (port: Port): number =>
    order.includes(port.mac_address) ? order.indexOf(port.mac_address) : order.length
  const ports = (await attachedPorts(context)).toSorted((a, b) => place(a) - place(b))
  const [floating, networks] = await Promise.all([
    floatingIpsOn(context, ports),
    Promise.all(ports.map((port) => neutron(context).read('networks', port.network_id))),
  ])
  return ports.map((port, index) => {
    return { port, network: networks[index], floating: floating.filter((ip) => ip.port_id === port.id) }
  })
}

function networkName({ network, port }: Interface): string {
  return typeof network?.['name'] === 'string' ? network['name'] : port.network_id
}

function byNetwork(interfaces: readonly Interface[], items: readonly (readonly Json[])[]): Term {
  const grouped = new Map<string, Json[]>()
  for (const [index, item] of interfaces.entries()) {
    for (const key of new Set([networkName(item), item.port.network_id])) {
      grouped.set(key, [...(grouped.get(key) ?? []), ...(items[index] ?? [])])
    }
  }
  return fromPlain(grouped)
}

function floatingOver({ floating }: Interface, address: string): string[] {
  return floating.filter((ip) => ip.fixed_ip_address === address).map((ip) => ip.floating_ip_address)
}

function plainAddresses(item: Interface): string[] {
  return item.port.fixed_ips.flatMap((ip) => [ip.ip_address, ...floatingOver(item, ip.ip_address)])
}

/** Templates index into this, so it has Heat's shape: a floating address comes first, and `version` is a list. */
async function detailedAddresses(context: ServerContext, item: Interface): Promise<Json[]> {
  const { port, network } = item
  const subnets = await Promise.all(port.fixed_ips.map((ip) => neutron(context).read('subnets', ip.subnet_id)))
  const details = unmarked({ subnets: subnets.filter((subnet) => subnet !== undefined), network: network ?? null })
  return port.fixed_ips.flatMap(({ ip_address: address }) => {
    const common = { version: [isIP(address)], 'OS-EXT-IPS-MAC:mac_addr': port.mac_address }
    return [
      ...floatingOver(item, address).map((addr) => ({ addr, ...common, 'OS-EXT-IPS:type': 'floating', port: null })),
      { addr: address, ...common, 'OS-EXT-IPS:type': 'fixed', port: port.id, ...details },
    ]
  })
}

/** As in Heat, a console that the cloud lacks gives the reason in place of a URL. */
async function consoleUrl(context: ServerContext, type: string): Promise<Term> {
  const protocol = CONSOLES.get(type)
  if (!protocol) return `There is no console of type ${type}; the types are ${[...CONSOLES.keys()].join(', ')}`
  try {
    const path = ['servers', context.id, 'remote-consoles']
    const response = await nova(context).post(path, { remote_console: { protocol, type } }, { idempotent: true })
    return new Secret(z.object({ url: z.string() }).parse(response['remote_console']).url)
  } catch (error) {
    if (error instanceof CloudFailure) return `No ${type} console: ${error.message}`
    throw error
  }
}

async function consoleUrls(context: ServerContext, wanted: Term | undefined): Promise<Term> {
  const types = typeof wanted === 'string' ? [wanted] : [...CONSOLES.keys()]
  return new Map(await Promise.all(types.map(async (type) => [type, await consoleUrl(context, type)] as const)))
}

export async function serverAttribute(
  context: ServerContext,
  name: string,
  shown: Dict,
  path: readonly Term[],
): Promise<Term> {
  switch (name) {
    case 'networks': {
      const interfaces = await interfacesIn(context, shown)
      return byNetwork(interfaces, interfaces.map(plainAddresses))
    }
    case 'addresses': {
      const interfaces = await interfacesIn(context, shown)
      return byNetwork(interfaces, await Promise.all(interfaces.map((item) => detailedAddresses(context, item))))
    }
    case 'first_address': {
      // Heat takes the network whose name sorts last.
      const interfaces = await interfacesIn(context, shown)
      return interfaces.toSorted((a, b) => compareText(networkName(b), networkName(a))).flatMap(plainAddresses)[0] ?? ''
    }
    case 'console_urls':
      return consoleUrls(context, path[0])
    case 'os_collect_config':
      return serverAgentSettings(context)
    case 'instance_name':
      return shown.get('OS-EXT-SRV-ATTR:instance_name') ?? null
    default:
      return shown.get(name) ?? null
  }
}
