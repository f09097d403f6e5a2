import { integer, reference, string } from '../../../engine/resource/schema.ts'
import { idOf } from '../../common/response.ts'
import { RestObject } from '../../rest/rest-object.ts'
import { create, update } from '../../rest/rest-resource.ts'
import { find } from '../../rest/search.ts'
import { canonicalAddress } from '../../common/addresses.ts'
import { markConnected, reconnecting } from './target.ts'
import { type NeutronDeclaration, neutronResource } from '../common/neutron-resource.ts'
import { neutron } from '../../clients/neutron/api.ts'
import { networkOf, routesFrom } from '../../clients/neutron/topology.ts'

const PORTS = { min: 1, max: 65535 }

const properties = {
  floating_ip: string('The floating IP, by id or address.').resolves('neutron.floatingip').required().sentAs(false),
  protocol: string('The protocol.').oneOf('tcp', 'udp', 'icmp', 'icmp6', 'sctp', 'dccp').required().updatable(),
  external_port: integer('The port number outside.').range(PORTS).required().updatable(),
  internal_port: reference('neutron.port', 'The Neutron port inside.')
    .sentAs('internal_port_id')
    .required()
    .updatable(),
  internal_ip_address: string("One of that port's addresses.").custom('ip_addr').required().updatable(),
  internal_port_number: integer('The port number inside. Defaults to `external_port`.')
    .range(PORTS)
    .sentAs('internal_port')
    .updatable(),
}

const declaration: NeutronDeclaration<typeof properties> = {
  summary: 'Forwards one TCP or UDP port of a floating IP to an address inside.',
  collection: ({ floating_ip }) => `floatingips/${floating_ip}/port_forwardings`,
  item: 'port_forwarding',
  extension: 'floating-ip-port-forwarding',
  marking: 'none',
  link: true,
  properties,
  attributes: {},
  body: (fields) => ({ internal_port: fields.external_port, ...fields }),
  /** Neutron checks an address against the port in the same request, and a port number against its counterpart. */
  alwaysSend: (wanted) => wanted,
  implicitDependencies: (self, siblings) =>
    routesFrom(networkOf(self.properties.get('internal_port'), siblings), siblings),

  classify: reconnecting('internal_ip_address'),
  /** Neutron deletes it when its port gives up the address. */
  async update(context, change) {
    const object = new RestObject({ service: 'network', ...declaration }, context)
    const id = (await object.read())
      ? await update(object, change)
      : ((await find(object))[0] ?? (await create(object)))
    await markConnected(context)
    return id
  },

  exclusives({ floating_ip, protocol, external_port, internal_port, internal_ip_address, internal_port_number }) {
    const inside = `${internal_port}:${canonicalAddress(internal_ip_address)}:${internal_port_number ?? external_port}`
    return [`${floating_ip}:${external_port}`, inside].map((end) => ({ key: `port-forward:${protocol}:${end}` }))
  },

  async findByNaturalKey(context) {
    const { floating_ip, protocol, external_port } = context.properties
    if (!(await neutron(context).read('floatingips', floating_ip))) return []
    const all = await neutron(context).list(['floatingips', floating_ip, 'port_forwardings'], 'port_forwardings')
    return all.filter((each) => each.protocol === protocol && each.external_port === external_port).map(idOf)
  },
}

export const portForward = neutronResource('OS::Neutron::FloatingIPPortForward', declaration)
