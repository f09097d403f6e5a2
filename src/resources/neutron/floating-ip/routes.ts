import type { PeerResource } from '../../../engine/resource/context.ts'
import type { JsonObject } from '../../../hot/value/plain.ts'
import { objectsIn } from '../../../openstack/http/fields.ts'
import { DISCONNECTED, pointAt, RELEASED, type Target } from './target.ts'
import { type DeleteBlocker, blockedBy, ignoreUnlistable } from '../../rest/delete.ts'
import { portBlocker } from '../common/delete.ts'
import { idOf, textOf } from '../../common/response.ts'
import { plainTerms, type HookContext } from '../../common/hook-context.ts'
import { neutron } from '../../clients/neutron/api.ts'

/** The port, if this target is an address in one of the subnets. */
async function portWithin(
  context: HookContext,
  target: Target,
  subnets: readonly string[],
): Promise<JsonObject | undefined> {
  const port = target.port_id ? await neutron(context).read('ports', target.port_id) : undefined
  const within = objectsIn(port?.fixed_ips).some(
    (address) =>
      subnets.includes(textOf(address.subnet_id)) &&
      (!target.fixed_ip_address || address.ip_address === target.fixed_ip_address),
  )
  return within ? port : undefined
}

function targetOf(fields: JsonObject): Target {
  return { port_id: textOf(fields.port_id), fixed_ip_address: textOf(fields.fixed_ip_address) }
}

/** The resource that says where a floating IP points: itself by its `port_id`, or an association. */
export function associatingResource(context: HookContext, floatingIp: JsonObject): PeerResource | undefined {
  const id = idOf(floatingIp)
  const associations = context.peersOfType('OS::Neutron::FloatingIPAssociation')
  const stating = [...associations.filter(({ terms }) => plainTerms(terms).floatingip_id === id), context.peer(id)]
  const holder = stating.find((peer) => peer && !peer.data.has(RELEASED))
  return holder && plainTerms(holder.terms).port_id ? holder : undefined
}

function statedTarget(context: HookContext, floatingIp: JsonObject): Target {
  const holder = associatingResource(context, floatingIp)
  return holder ? targetOf(plainTerms(holder.terms)) : {}
}

/** Points a floating IP where the stack says. */
export async function reconnect(context: HookContext, floatingIp: JsonObject): Promise<void> {
  await pointAt(context, floatingIp, statedTarget(context, floatingIp))
  const holder = associatingResource(context, floatingIp)
  if (holder?.data.has(DISCONNECTED)) await context.save({ [DISCONNECTED]: undefined }, holder.id)
}

async function routed(
  context: HookContext,
  router: string,
  subnets: readonly string[],
): Promise<{ floatingIp: JsonObject; port: JsonObject }[]> {
  const all = await neutron(context).list(['floatingips'], 'floatingips', { query: { router_id: router } })
  const ports = await Promise.all(all.map((floatingIp) => portWithin(context, targetOf(floatingIp), subnets)))
  return all.flatMap((floatingIp, i) => (ports[i] ? [{ floatingIp, port: ports[i] }] : []))
}

/** A floating IP's port forwards, or only those that lead into these subnets. */
export async function portForwardBlockers(
  context: HookContext,
  floatingIp: string,
  subnets?: readonly string[],
): Promise<DeleteBlocker[]> {
  const forwards = await neutron(context)
    .list(['floatingips', floatingIp, 'port_forwardings'], 'port_forwardings')
    .catch(ignoreUnlistable)
  const found = forwards.map(async ({ id, internal_port_id: port_id, internal_ip_address: fixed_ip_address }) =>
    !subnets || (await portWithin(context, targetOf({ port_id, fixed_ip_address }), subnets))
      ? [blockedBy(context, { type: 'port_forwarding', id: textOf(id) })]
      : [],
  )
  return (await Promise.all(found)).flat()
}

/** The floating IPs that need a router's interface. One stops needing it when its port goes. */
export async function floatingIpsThrough(
  context: HookContext,
  router: string,
  subnets: readonly string[],
): Promise<DeleteBlocker[]> {
  const found = await routed(context, router, subnets)
  return Promise.all(
    found.map(async ({ floatingIp, port }) => {
      const parts = [
        blockedBy(context, { type: 'floating_ip', id: idOf(floatingIp) }),
        await portBlocker(context, port),
      ]
      return {
        objects: parts.flatMap((part) => part.objects),
        graceMillis: Math.max(...parts.map((part) => part.graceMillis)),
      }
    }),
  )
}

/** Lets an interface make way for its successor, unless a floating IP that the stack could not restore holds it too. */
export async function disconnectFloatingIps(
  context: HookContext,
  router: string,
  subnets: readonly string[],
): Promise<void> {
  const found = await routed(context, router, subnets)
  if (!found.every(({ floatingIp }) => statedTarget(context, floatingIp).port_id)) return
  await Promise.all(found.map(({ floatingIp }) => pointAt(context, floatingIp, {})))
}

/** Points the stack's floating IPs back at their ports in these subnets, which have a route again. */
export async function reconnectFloatingIps(context: HookContext, subnets: readonly string[]): Promise<void> {
  const types = ['OS::Neutron::FloatingIP', 'OS::Neutron::FloatingIPAssociation']
  if (types.every((type) => context.peersOfType(type).length === 0)) return
  const all = await neutron(context).list(['floatingips'], 'floatingips', {
    query: { fields: ['id', 'port_id', 'qos_policy_id'] },
  })
  for (const floatingIp of all.filter((each) => !each.port_id)) {
    if (await portWithin(context, statedTarget(context, floatingIp), subnets)) await reconnect(context, floatingIp)
  }
}
