import { isIPv4 } from 'node:net'
import { Failure } from '../../engine/model/failure.ts'
import { reference, string } from '../../engine/resource/schema.ts'
import { objectsIn } from '../../openstack/http/fields.ts'
import { onlyExternalNetwork } from '../clients/neutron/external-network.ts'
import { aliasType } from '../alias/alias-type.ts'
import { objectType } from '../common/define.ts'
import { floatingIpAssociation } from '../neutron/floating-ip/association.ts'
import { floatingIp } from '../neutron/floating-ip/floating-ip.ts'
import { gatewaysTo } from '../clients/neutron/topology.ts'
import { textOf } from '../common/response.ts'
import { nova } from '../clients/nova.ts'

const addressProperties = {
  pool: string('The external network. May be left out if there is only one.').resolves('neutron.network'),
}

export const novaFloatingIp = objectType({
  name: 'OS::Nova::FloatingIP',
  summary: 'A floating IP. Retired in favour of OS::Neutron::FloatingIP, which serves it.',
  properties: addressProperties,
  attributes: { ip: 'Its address.', pool: 'The id of its external network.' },
  ...aliasType<typeof addressProperties>(floatingIp, {
    facts: async (context) => ({
      network: context.properties.pool || (await onlyExternalNetwork(context, 'Name the network in "pool".')),
    }),
    toNative: ({ pool }, { network }) => ({ floating_network: network ?? pool }),
    origins: { floating_network: ['pool'] },
  }),
  attribute: (_, name, shown) => shown.get(name === 'ip' ? 'floating_ip_address' : 'floating_network_id') ?? null,
  implicitDependencies: (self, siblings) => gatewaysTo(self.properties.get('pool'), siblings),
})

const associationProperties = {
  floating_ip: string('The floating IP, by id or address.').resolves('neutron.floatingip').required().updatable(),
  server_id: reference('nova.server', 'The server.').required().updatable(),
}

export const novaFloatingIpAssociation = objectType({
  name: 'OS::Nova::FloatingIPAssociation',
  summary: "Points a floating IP at a server's first IPv4 address. Retired, and served by Neutron's association.",
  properties: associationProperties,
  attributes: {},
  ...aliasType<typeof associationProperties>(floatingIpAssociation, {
    async facts(context) {
      const { server_id: server } = context.properties
      const interfaces = await nova(context).list(['servers', server, 'os-interface'], 'interfaceAttachments')
      const target = interfaces
        .flatMap(({ port_id, fixed_ips }) => objectsIn(fixed_ips).map(({ ip_address }) => ({ port_id, ip_address })))
        .find(({ ip_address }) => isIPv4(textOf(ip_address)))
      if (target) return target
      throw new Failure('Rejected', `Server ${server} has no IPv4 address to point at.`, { property: 'server_id' })
    },
    // `exclusives` calls this without the facts, and the server then stands for its port.
    toNative: ({ floating_ip, server_id }, { port_id, ip_address }) => ({
      floatingip_id: floating_ip,
      port_id: port_id ?? server_id,
      fixed_ip_address: ip_address,
    }),
    origins: { floatingip_id: ['floating_ip'], port_id: ['server_id'], fixed_ip_address: ['server_id'] },
  }),
  reference: (known) => known.physicalName,
  implicitDependencies: (_, siblings) =>
    ['OS::Neutron::RouterInterface', 'OS::Neutron::RouterGateway'].flatMap((type) => siblings.ofType(type)),
})
