import type { Exclusive } from '../../../engine/resource/resource-type.ts'
import { boolean, listOf, type Properties, record, reference, string } from '../../../engine/resource/schema.ts'
import type { JsonObject } from '../../../hot/value/plain.ts'
import { objectsIn } from '../../../openstack/http/fields.ts'
import { canonicalMac, fixedIpExclusive } from '../../common/addresses.ts'
import { adminStateUp, name, qosPolicy, tags, valueSpecs } from './properties.ts'
import { requestBody } from '../../rest/request-body.ts'

const VNIC_TYPES = ['normal', 'direct', 'macvtap', 'direct-physical', 'baremetal', 'virtio-forwarder', 'smart-nic']

const addressPair = record('An address that the port may also use.', {
  ip_address: string('An IP address or a network.').custom('ip_or_cidr').required(),
  mac_address: string("Defaults to the port's own.").custom('mac_addr'),
})

const fixedIp = record('An address, a subnet to take one from, or both.', {
  ip_address: string('The address.').custom('ip_addr'),
  subnet: reference('neutron.subnet', 'The subnet.').sentAs('subnet_id'),
  subnet_id: string('The old name of `subnet`.').custom('neutron.subnet').renamedTo('subnet'),
})

/** What a server may also set on the ports that it makes. */
export const extraPortProperties = {
  admin_state_up: adminStateUp,
  mac_address: string('Its MAC address.').custom('mac_addr'),
  allowed_address_pairs: listOf('Further addresses that pass its anti-spoofing.', addressPair).updatable(),
  'binding:vnic_type': string('How it is plugged in.')
    .oneOf(...VNIC_TYPES)
    .default('normal')
    .updatable(),
  port_security_enabled: boolean("Whether it filters traffic. Defaults to the network's setting.").updatable(),
  propagate_uplink_status: boolean('Whether an SR-IOV port follows the state of its uplink.').updatable(),
  no_fixed_ips: boolean('Gives it no IP address at all.').default(false).updatable().sentAs(false),
  qos_policy: qosPolicy,
  value_specs: valueSpecs.updatable(),
}

export const portProperties = {
  name,
  network: reference('neutron.network', 'The network that it is on.').sentAs('network_id').required(),
  network_id: string('The old name of `network`.').custom('neutron.network').renamedTo('network'),
  fixed_ips: listOf('Its addresses. By default, Neutron picks them.', fixedIp).updatable(),
  security_groups: listOf(
    "Defaults to the project's `default` group.",
    string('A group.').resolves('neutron.security_group'),
  ).updatable(),
  device_id: string('The device that uses it.').default('').updatable(),
  device_owner: string('The kind of device that uses it.').default('').updatable(),
  dns_name: string('Its host name.').custom('dns_name').updatable(),
  replacement_policy: string('`REPLACE_ALWAYS` replaces it on every update of the stack.')
    .oneOf('REPLACE_ALWAYS', 'AUTO')
    .default('AUTO')
    .updatable()
    .hidden()
    .sentAs(false),
  tags,
  ...extraPortProperties,
}

type PortProperties = Partial<Properties<typeof portProperties>>

/** The fields of a request for a port with these properties. */
export function portBody(properties: PortProperties): JsonObject {
  const { fixed_ips: given, ...fields } = requestBody(portProperties, properties)
  const addresses = objectsIn(given).filter((address) => Object.keys(address).length > 0)
  return {
    // Neutron refuses to turn port security off while the port is in a group.
    ...(fields.port_security_enabled === false && { security_groups: [] }),
    ...fields,
    ...(properties.no_fixed_ips ? { fixed_ips: [] } : addresses.length > 0 && { fixed_ips: addresses }),
  }
}

/** Only an administrator may change a MAC address, so a port cannot give one up. */
export function portExclusives({ network = '', fixed_ips = [], mac_address }: PortProperties): Exclusive[] {
  const addresses = fixed_ips.flatMap(({ ip_address }) => (ip_address ? [fixedIpExclusive(network, ip_address)] : []))
  const macs = mac_address ? [{ key: `mac:${network}:${canonicalMac(mac_address)}` }] : []
  return [...addresses.map((exclusive) => ({ ...exclusive, releasable: true })), ...macs]
}
