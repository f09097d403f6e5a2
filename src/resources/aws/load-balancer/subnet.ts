import { Failure } from '../../../engine/model/failure.ts'
import type { JsonObject } from '../../../hot/value/plain.ts'
import { neutron } from '../../clients/neutron/api.ts'
import { idOf, textOf } from '../../common/response.ts'
import { asStrings } from '../common/common-properties.ts'
import { addressOfInstance } from '../common/instance-address.ts'
import type { BalancerContext } from './schema.ts'

export const SUBNET = 'AWS::EC2::Subnet'

/** The stack's IPv4 subnets, or else the project's, or else those of shared networks, where Nova would put a server. */
async function candidates(context: BalancerContext): Promise<JsonObject[]> {
  const api = neutron(context)
  const subnets = (filter: Readonly<Record<string, string | string[]>>): Promise<JsonObject[]> =>
    api.list(['subnets'], 'subnets', { query: { ...filter, ip_version: 4, fields: ['id', 'network_id', 'cidr'] } })
  const inStack = context.peersOfType(SUBNET).map(({ id }) => id)
  const own = await subnets(inStack.length > 0 ? { id: inStack } : { project_id: context.cloud.projectId })
  if (own.length > 0) return own
  const shared = await api.list(['networks'], 'networks', { query: { shared: true, fields: 'id' } })
  return shared.length > 0 ? subnets({ network_id: shared.map(idOf) }) : []
}

/** The subnet of its address. Heat's guest needs no more than a single network, so one of its subnets is chosen. */
export async function subnetFor(context: BalancerContext): Promise<string> {
  const [[named], [instance]] = [asStrings(context.properties.Subnets), asStrings(context.properties.Instances)]
  if (named) return context.lookup('neutron.subnet', named)
  if (instance) return (await addressOfInstance(context, await context.lookup('nova.server', instance))).subnet
  const found = await candidates(context)
  const networks = new Set(found.map(({ network_id }) => network_id))
  const [lowest] = found.toSorted((a, b) => textOf(a.cidr).localeCompare(textOf(b.cidr), 'en', { numeric: true }))
  if (lowest && networks.size === 1) return idOf(lowest)
  const choice = lowest ? `there are ${networks.size} networks to choose from` : 'this project has none'
  throw new Failure('Template', `Octavia needs a subnet for the load balancer, and ${choice}`, {
    hint: 'Name one in Subnets.',
  })
}
