import { Failure } from '../../engine/model/failure.ts'
import { reference, string } from '../../engine/resource/schema.ts'
import { gatewayOf, setGateway } from '../clients/neutron/external-network.ts'
import { members, membershipResource } from '../rest/membership.ts'
import { isGiven } from '../common/property-rules.ts'
import { removeGateway } from './common/delete.ts'
import { routerLinksOf, subnetsOf } from '../clients/neutron/topology.ts'

export const routerGateway = membershipResource('OS::Neutron::RouterGateway', {
  summary: "Joins a router to an external network. Retired in favour of the router's `external_gateway_info`.",
  properties: {
    router_id: reference('neutron.router', 'The router.').required(),
    network: reference('neutron.network', 'The external network.'),
    network_id: string('The old name of `network`.').custom('neutron.network').renamedTo('network'),
  },
  property: 'network',
  ifExisting: 'leave',
  validate: (_, terms) => (isGiven(terms.get('network')) ? [] : [{ message: 'Give "network".' }]),
  implicitDependencies: (self, siblings) => [
    ...routerLinksOf(self.properties.get('router_id'), siblings).filter(({ properties }) => properties.has('router')),
    ...subnetsOf(self.properties.get('network'), siblings),
  ],
  id: ({ router_id, network }) => `${router_id}:${network}`,
  wanted: ({ network = '' }) => members([network]),
  exclusiveKey: ({ router_id }) => `router-gateway:${router_id}`,
  current: async (context) => members([await gatewayOf(context, context.properties.router_id)]),

  async add(context) {
    const { router_id: router, network = '' } = context.properties
    const other = await gatewayOf(context, router)
    if (other !== '' && !context.peer(router)) {
      throw new Failure('InUse', `Router ${router} already has a gateway on network ${other}.`, {
        hint: 'Clear that gateway first, or use another router.',
        blockedBy: [{ type: 'network', id: other }],
      })
    }
    await setGateway(context, router, network)
  },

  remove: (context) => removeGateway(context, context.properties.router_id),
})
