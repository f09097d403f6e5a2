import { Failure } from '../../engine/model/failure.ts'
import type { Exclusive } from '../../engine/resource/resource-type.ts'
import { boolean, integer, reference, string } from '../../engine/resource/schema.ts'
import { isGiven, problemIf } from '../common/property-rules.ts'
import { dropEmpty } from '../rest/unique-name.ts'
import { description, shared, tagging, tenantId } from './common/common-properties.ts'
import { adminStateUp, name, tags } from '../clients/neutron/properties.ts'
import { netProperties, network } from './net.ts'
import { neutronResource, segmentMarking } from './common/neutron-resource.ts'
import { listBlockers } from './common/delete.ts'

const TUNNELS = ['vxlan', 'gre', 'geneve']
const HIGHEST_VLAN = 4094

const networkType = string('How its traffic is carried.')
  .oneOf('local', 'flat', 'vlan', ...TUNNELS)
  .required()
const physicalNetwork = string('The physical network, for `flat` and `vlan`.')

interface SegmentProperties {
  readonly network_type: string
  readonly physical_network?: string
  readonly segmentation_id?: string | number
}

/** A physical network has one untagged segment, and one for each VLAN. */
function exclusives({
  network_type: type,
  physical_network: physical = '',
  segmentation_id: id = '',
}: SegmentProperties): Exclusive[] {
  return type === 'flat' || id !== '' ? [{ key: `segment:${type}:${physical}:${id}` }] : []
}

export const providerNet = neutronResource('OS::Neutron::ProviderNet', {
  summary: 'A network that maps onto a physical one. For administrators.',
  ...network,
  extension: 'provider',
  properties: {
    name,
    network_type: networkType.sentAs('provider:network_type').updatable(),
    physical_network: physicalNetwork.sentAs('provider:physical_network').updatable(),
    segmentation_id: string('Its VLAN or tunnel id.').sentAs('provider:segmentation_id').updatable(),
    router_external: boolean('Whether routers may have their gateway on it.')
      .default(false)
      .sentAs('router:external')
      .updatable(),
    admin_state_up: adminStateUp,
    shared: shared.default(true).updatable(),
    port_security_enabled: netProperties.port_security_enabled,
    dns_domain: netProperties.dns_domain,
    availability_zone_hints: netProperties.availability_zone_hints.updatable(),
    tags,
    tenant_id: tenantId,
  },
  attributes: {
    segments: { description: 'Its segments, the unnamed one first.', live: true },
    status: 'Its status.',
    subnets: { description: 'The ids of its subnets.', live: true },
  },
  separately: { tags: tagging },
  cleared: {
    ...network.cleared,
    'provider:physical_network': () => undefined,
    'provider:segmentation_id': () => undefined,
  },
  translate: dropEmpty('physical_network', 'segmentation_id'),
  validate: ({ network_type: type, segmentation_id: id }) =>
    problemIf(id && (type === 'flat' || type === 'local'), 'segmentation_id', `A ${type} network cannot have it.`),
  exclusives,
})

export const segment = neutronResource('OS::Neutron::Segment', {
  summary: 'One layer-2 part of a routed network. For administrators.',
  collection: 'segments',
  item: 'segment',
  extension: 'segment',
  marking: segmentMarking,
  properties: {
    name,
    description,
    network: reference('neutron.network', 'The network that it is part of.').sentAs('network_id').required(),
    network_type: networkType,
    physical_network: physicalNetwork,
    segmentation_id: integer('Its VLAN or tunnel id.').range({ min: 1 }),
  },
  attributes: {},

  validate({ network_type: type, physical_network: physical, segmentation_id: id }, terms) {
    const [needed, unwanted] = [`A ${type} segment needs it.`, `A ${type} segment cannot have it.`]
    const [flat, vlan] = [type === 'flat', type === 'vlan']
    return [
      ...problemIf((flat || vlan) && !isGiven(terms.get('physical_network')), 'physical_network', needed),
      ...problemIf(TUNNELS.includes(type) && physical, 'physical_network', unwanted),
      ...problemIf(vlan && !isGiven(terms.get('segmentation_id')), 'segmentation_id', needed),
      ...problemIf((flat || type === 'local') && id, 'segmentation_id', unwanted),
      ...problemIf(vlan && Number(id) > HIGHEST_VLAN, 'segmentation_id', `VLANs end at ${HIGHEST_VLAN}.`),
    ]
  },
  /** A network has one segment of a type on each physical network. */
  exclusives: (given) => [
    ...exclusives(given),
    ...(given.physical_network
      ? [{ key: `segment:${given.network}:${given.network_type}:${given.physical_network}` }]
      : []),
  ],
  /** Neutron would keep trying to add a second for minutes, and then give no reason. */
  async extraCreateFields(context) {
    const { network: network_id, network_type, physical_network } = context.properties
    const query = { network_id, network_type, physical_network: physical_network ?? '' }
    const [other] = physical_network ? await listBlockers(context, 'segment', query) : []
    if (!other) return {}
    const message = `Network ${network_id} has a ${network_type} segment on ${physical_network} already.`
    throw new Failure('InUse', message, { property: 'physical_network', blockedBy: other.objects })
  },
  blockers: (context) => listBlockers(context, 'subnet', { segment_id: context.id }),
})
