import { Failure } from '../../../engine/model/failure.ts'
import { reference, string } from '../../../engine/resource/schema.ts'
import { adminStateUp, name } from '../../clients/neutron/properties.ts'
import { routerLinksOf } from '../../clients/neutron/topology.ts'
import { textOf } from '../../common/response.ts'
import { description } from '../common/common-properties.ts'
import { neutronResource } from '../common/neutron-resource.ts'
import { byLongDescription } from '../common/plugin-objects.ts'
import { connectionBlockers, SERVICES } from './collections.ts'
import { withFirstMarker } from './fixed-marker.ts'

/** It is PENDING_CREATE until it has a connection, and a connection waits for its service, so no status is waited for. */
export const vpnService = neutronResource('OS::Neutron::VPNService', {
  ...SERVICES,
  summary: 'The local end of VPNs: a subnet and its router. Neutron does not change one until it has had a connection.',
  noun: 'VPN service',
  properties: {
    name,
    description,
    admin_state_up: adminStateUp,
    subnet: reference('neutron.subnet', 'The subnet that peers may reach.').sentAs('subnet_id').required(),
    subnet_id: string('The old name of `subnet`.').custom('neutron.subnet').renamedTo('subnet'),
    router: reference('neutron.router', 'A router with a gateway, and with an interface on the subnet.')
      .sentAs('router_id')
      .required(),
    router_id: string('The old name of `router`.').custom('neutron.router').renamedTo('router'),
  },
  attributes: {
    admin_state_up: 'Whether it forwards traffic.',
    description: 'Its description.',
    name: 'Its name.',
    router_id: "The router's id.",
    status: { description: '`PENDING_CREATE` until it has a connection, and then `ACTIVE` or `DOWN`.', live: true },
    subnet_id: "The subnet's id.",
    tenant_id: 'The project that owns it.',
  },
  holdsData: false,
  readOnly: true,
  implicitDependencies: (self, siblings) => routerLinksOf(self.properties.get('router'), siblings),
  ...byLongDescription(SERVICES, ({ router, subnet }) => ({ router_id: textOf(router), subnet_id: textOf(subnet) })),

  async updateWith({ api, context, path }, fields) {
    const live = await api.read(SERVICES.collection, context.id)
    if (live?.status === 'PENDING_CREATE') {
      throw new Failure(
        'Rejected',
        `Neutron does not change VPN service ${context.id} until it has had a connection.`,
        {
          hint: 'Add its connection in an update of its own first, or give the resource another name to get a new service.',
        },
      )
    }
    await api.put(path, { vpnservice: withFirstMarker(fields, live) })
  },

  blockers: (context) => connectionBlockers(context, { vpnservice_id: context.id }),
})
