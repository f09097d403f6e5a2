import { Failure } from '../../engine/model/failure.ts'
import { listOf, reference, string } from '../../engine/resource/schema.ts'
import type { JsonObject } from '../../hot/value/plain.ts'
import { objectIn, objectsIn } from '../../openstack/http/fields.ts'
import { satisfies } from '../rest/comparison.ts'
import { plainTerms, type HookContext } from '../common/hook-context.ts'
import { isGiven, problemIf } from '../common/property-rules.ts'
import { idOf, textOf, textsOf } from '../common/response.ts'
import { restResource } from '../rest/rest-resource.ts'
import { shareNetworkBlockers } from './blockers.ts'
import { description, inNullableDescription, manila, name } from './client.ts'

/** Manila wants both the subnet and its network, and does not check that they belong together. */
async function neutronFields(context: HookContext): Promise<JsonObject> {
  const { neutron_network: network, neutron_subnet: id } = plainTerms(context.terms)
  if (!id) return {}
  const subnet = objectIn((await context.cloud.api('network', context).get(['subnets', textOf(id)])).subnet)
  if (!network || network === subnet.network_id) return { neutron_net_id: subnet.network_id, neutron_subnet_id: id }
  throw new Failure('Template', `The subnet ${textOf(id)} is not on the network ${textOf(network)}.`, {
    property: 'neutron_subnet',
  })
}

async function attachedServices(context: HookContext): Promise<string[]> {
  const query = { share_network_id: context.id }
  return (await manila(context).list(['security-services'], 'security_services', { query })).map(idOf)
}

function wantedServices(context: HookContext): string[] {
  return textsOf(plainTerms(context.terms).security_services).filter(Boolean)
}

async function applySecurityServices(context: HookContext): Promise<void> {
  const [before, after] = [await attachedServices(context), wantedServices(context)]
  const act = (action: string, id: string): Promise<unknown> =>
    manila(context).post(['share-networks', context.id, 'action'], { [action]: { security_service_id: id } })
  for (const id of before.filter((each) => !after.includes(each))) await act('remove_security_service', id)
  for (const id of new Set(after.filter((each) => !before.includes(each)))) await act('add_security_service', id)
}

export const shareNetwork = restResource('OS::Manila::ShareNetwork', {
  summary: 'The network on which Manila serves shares, and the directories that it consults.',
  service: 'share',
  collection: 'share-networks',
  item: 'share_network',
  marking: inNullableDescription,
  holdsData: false,
  properties: {
    name,
    description,
    neutron_network: reference('neutron.network', "The network. By default, the subnet's.")
      .sentAs('neutron_net_id')
      .updatable(),
    neutron_subnet: reference('neutron.subnet', 'The subnet.').sentAs('neutron_subnet_id').updatable(),
    nova_network: string('Retired with nova-network.').updatable().hidden().sentAs(false),
    security_services: listOf('Its security services.', string('A name or id.').resolves('manila.security_service'))
      .default([])
      .updatable()
      .sentAs(false),
  },
  attributes: {
    cidr: { description: 'The range of its subnet, once a share server uses it.', live: true },
    ip_version: { description: 'The IP version of its subnet.', live: true },
    network_type: { description: 'The type of its network, such as vlan.', live: true },
    segmentation_id: { description: 'The segment of its network.', live: true },
  },
  validate: ({ neutron_network, nova_network }, terms) => [
    ...problemIf(nova_network, 'nova_network', 'nova-network is gone from OpenStack. Give "neutron_subnet".'),
    ...problemIf(
      neutron_network && !isGiven(terms.get('neutron_subnet')),
      'neutron_network',
      'It needs "neutron_subnet".',
    ),
  ],

  extraCreateFields: neutronFields,
  // From 2.51 on, the network's facts are those of the subnet that has no availability zone.
  view: (live) => ({ ...objectsIn(live.share_network_subnets).find((subnet) => !subnet.availability_zone), ...live }),
  async updateWith({ context, api, path }, fields) {
    const moved = 'neutron_subnet_id' in fields || 'neutron_net_id' in fields
    const none = { neutron_net_id: null, neutron_subnet_id: null }
    await api.put(path, { share_network: { ...fields, ...(moved && { ...none, ...(await neutronFields(context)) }) } })
  },
  separately: {
    security_services: {
      apply: applySecurityServices,
      isApplied: async (context) =>
        satisfies('security_services', wantedServices(context), await attachedServices(context)),
      actual: attachedServices,
    },
  },
  blockers: shareNetworkBlockers,
})
