import type { Blocker } from '../../engine/model/failure.ts'
import type { ResourceData } from '../../engine/resource/context.ts'
import type { Exclusive, ResourceType } from '../../engine/resource/resource-type.ts'
import { type Attributes, reference, type Schema, string } from '../../engine/resource/schema.ts'
import type { JsonObject } from '../../hot/value/plain.ts'
import type { Cloud } from '../cloud/cloud.ts'
import { isMarkerTag } from '../common/marker.ts'
import { fixedIpExclusive } from '../common/addresses.ts'
import type { RestDeclaration } from '../rest/declaration.ts'
import { plainTerms, type HookContext } from '../common/hook-context.ts'
import { readData, saveData } from '../common/resource-data.ts'
import { type DeleteBlocker, blockedBy, deleteWhenUnused, foreignBlockers } from '../rest/delete.ts'
import { textOf, textsOf } from '../common/response.ts'
import { RestObject } from '../rest/rest-object.ts'
import { waitUntilGone, restResource } from '../rest/rest-resource.ts'
import { blockersIn, childrenOf } from './relations.ts'
import { adminStateUp, description, name, OCTAVIA_DEFAULTS, tenantId } from './octavia-resource.ts'
import { withLock, octavia } from './lock.ts'

/** It is deleted ahead of its parts, because its successor needs its address. */
const DELETED_EARLY = 'early'

const provider = string('The driver that implements it, such as amphora or ovn.')
const common = {
  name,
  description: description.default(''),
  admin_state_up: adminStateUp,
  vip_subnet: reference('neutron.subnet', 'The subnet of its address.').required().sentAs('vip_subnet_id'),
  vip_address: string('Its address. By default, any free one.').custom('ip_addr'),
  tenant_id: tenantId.custom('keystone.project').resolves('keystone.project'),
}

const attributes = {
  pools: { description: 'Its pools.', live: true },
  vip_address: 'Its address.',
  vip_port_id: 'The port that holds its address, which can take a floating IP.',
  vip_subnet_id: 'The subnet of its address.',
}

function addressExclusives(
  { vip_address, vip_subnet }: Readonly<Record<string, unknown>>,
  peer: ResourceData['peer'],
): Exclusive[] {
  if (typeof vip_address !== 'string' || typeof vip_subnet !== 'string' || vip_address === '') return []
  const network = textOf(plainTerms(peer(vip_subnet)?.terms ?? new Map()).network)
  return [vip_subnet, network].filter(Boolean).map((scope) => fixedIpExclusive(scope, vip_address))
}

function partsOf(live: JsonObject): Blocker[] {
  return [...blockersIn('listener', live.listeners), ...blockersIn('pool', live.pools)]
}

/**
 * The parts that a cascading delete must not take. In ERROR the stack has already dropped its own parts, but they carry
 * a marker.
 */
async function foreignParts(context: HookContext, live: JsonObject): Promise<DeleteBlocker[]> {
  const found = partsOf(live).map(async (part) => {
    const item = await octavia(context).read(`lbaas/${part.type}s`, part.id)
    if (!item) return []
    if (live.provisioning_status !== 'ERROR') return [part, ...childrenOf(item)]
    return textsOf(item.tags).some(isMarkerTag) ? [] : [part]
  })
  return foreignBlockers(context, (await Promise.all(found)).flat())
}

async function deleteBalancer<S extends Schema>(object: RestObject<S>): Promise<void> {
  const { context, api, path, label } = object
  const live = await object.read()
  if (!live) return
  const cascade = live.provisioning_status === 'ERROR' || readData(context, DELETED_EARLY) === true
  if (!OCTAVIA_DEFAULTS.isDeleting(live)) {
    await deleteWhenUnused(context, {
      what: label,
      request: () => withLock(context, context.id, () => api.delete(path, { query: { cascade } })),
      inUseStatuses: [400, 409],
      cascadeBlockers: async () => (cascade ? foreignParts(context, live) : []),
      blockers: async () => partsOf((await object.read()) ?? {}).map((part) => blockedBy(context, part)),
    })
  }
  await waitUntilGone(object)
}

function balancer<S extends Schema>(type: string, properties: S, more: Attributes): ResourceType<Cloud> {
  const declaration: RestDeclaration<S> = {
    ...OCTAVIA_DEFAULTS,
    summary: 'A load balancer: one address that spreads traffic over servers.',
    collection: 'lbaas/loadbalancers',
    item: 'loadbalancer',
    noun: 'load balancer',
    properties,
    attributes: { ...attributes, ...more },
    aroundWrite: (context, request) => (context.id ? withLock(context, context.id, request) : request()),
    exclusives: addressExclusives,
    preserve: (context) => saveData(context, DELETED_EARLY, true),
    delete: (context) => deleteBalancer(new RestObject(declaration, context)),
  }
  return restResource(type, declaration)
}

export const loadBalancerTypes = [
  balancer(
    'OS::Octavia::LoadBalancer',
    {
      ...common,
      provider,
      flavor: reference('octavia.flavor', 'Its flavor.').sentAs('flavor_id'),
      availability_zone: reference('octavia.availabilityzone', 'Its availability zone.'),
    },
    { flavor_id: 'The id of its flavor.' },
  ),
  balancer('OS::Neutron::LBaaS::LoadBalancer', { ...common, provider: provider.custom('neutron.lbaas.provider') }, {}),
]
