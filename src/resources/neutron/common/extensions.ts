import { Failure } from '../../../engine/model/failure.ts'
import { hasStatus } from '../../cloud/cloud-failure.ts'
import { lacksExtension } from '../../cloud/features.ts'
import type { HookContext } from '../../common/hook-context.ts'
import { neutron } from '../../clients/neutron/api.ts'

/** By property, or by `item.property`: the extension without which Neutron does not know the field. */
const EXTENSIONS: ReadonlyMap<string, string> = new Map(
  Object.entries({
    allowed_address_pairs: 'allowed-address-pairs',
    distributed: 'dvr',
    dns_domain: 'dns-integration',
    dns_name: 'dns-integration',
    ha: 'l3-ha',
    port_security_enabled: 'port-security',
    propagate_uplink_status: 'uplink-status-propagation',
    qos_policy: 'qos',
    segment: 'segment',
    stateful: 'stateful-security-group',
    'bandwidth_limit_rule.direction': 'qos-bw-limit-direction',
    'network.availability_zone_hints': 'network_availability_zone',
    'router.availability_zone_hints': 'router_availability_zone',
    'subnetpool.address_scope': 'address-scope',
  }),
)

export async function requireExtension(context: HookContext, alias: string): Promise<void> {
  if (await neutron(context).supports(alias)) return
  throw lacksExtension('Neutron', alias)
}

/** Throws the error of a request again, with the missing extension named if that explains it. */
export async function explainMissingExtension(context: HookContext, item: string, error: unknown): Promise<never> {
  if (!hasStatus(error, 400)) throw error
  for (const property of context.terms.keys()) {
    const alias = EXTENSIONS.get(`${item}.${property}`) ?? EXTENSIONS.get(property)
    if (alias === undefined || (await neutron(context).supports(alias))) continue
    const cause = `"${property}" needs Neutron's extension "${alias}", which this cloud does not have.`
    throw new Failure('Template', `${cause} ${error.message}`, { ...error.details, property })
  }
  throw error
}
