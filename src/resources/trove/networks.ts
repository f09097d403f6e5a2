import { Failure } from '../../engine/model/failure.ts'
import type { Exclusive, PropertyProblem } from '../../engine/resource/resource-type.ts'
import { listOf, type Properties, record, reference, string } from '../../engine/resource/schema.ts'
import type { JsonObject } from '../../hot/value/plain.ts'
import { neutron } from '../clients/neutron/api.ts'
import { fixedIpExclusive, rangeOf } from '../common/addresses.ts'
import type { HookContext } from '../common/hook-context.ts'
import { problemIf } from '../common/property-rules.ts'
import { textOf } from '../common/response.ts'

const entry = {
  network: reference('neutron.network', 'The network.'),
  fixed_ip: string('Its IPv4 address there.').custom('ip_addr'),
  port: reference('neutron.port', 'A port to use.').unsupported(
    'Trove makes the port itself, and refuses one of yours. Give "network", and "fixed_ip" if you need an address.',
  ),
}

type Networks = readonly Properties<typeof entry>[]

export const networks = listOf('The network to attach it to. Trove takes at most one.', record('A network.', entry))
  .default([])
  .sentAs(false)

export function networkProblems(property: string, given: Networks = []): PropertyProblem[] {
  return [
    ...problemIf(given.length > 1, property, 'Trove attaches an instance to at most one network.'),
    ...problemIf(
      given.some(({ network, port }) => !network && !port),
      property,
      'Each entry of "networks" needs a "network".',
    ),
  ]
}

export function addressExclusives(given: Networks): Exclusive[] {
  return given.flatMap(({ network, fixed_ip }) => (network && fixed_ip ? [fixedIpExclusive(network, fixed_ip)] : []))
}

/** Trove takes an address only together with its subnet. */
async function subnetOf(context: HookContext, network: string, address: string): Promise<JsonObject> {
  const subnets = await neutron(context).list(['subnets'], 'subnets', { query: { network_id: network, ip_version: 4 } })
  const [number = -1n] = rangeOf(address) ?? []
  const subnet = subnets.find(({ cidr }) => {
    const range = rangeOf(textOf(cidr))
    return range && range[0] <= number && number <= range[1]
  })
  if (subnet) return subnet
  throw new Failure('Template', `No IPv4 subnet of network ${network} has the address ${address}.`)
}

export async function nicsOf(context: HookContext, [first]: Networks): Promise<JsonObject[] | undefined> {
  if (!first?.network) return undefined
  const { network, fixed_ip } = first
  if (!fixed_ip) return [{ network_id: network }]
  return [{ network_id: network, subnet_id: (await subnetOf(context, network, fixed_ip)).id, ip_address: fixed_ip }]
}
