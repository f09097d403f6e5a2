import type { PeerResource } from '../../../engine/resource/resource-type.ts'
import type { JsonObject } from '../../../hot/value/plain.ts'
import { objectsIn } from '../../../openstack/http/fields.ts'
import { DISCONNECTED, pointAt, RELEASED, type Target } from './target.ts'
import { type Obstacle, obstacle } from '../../rest/delete.ts'
import { portObstacle } from '../common/delete.ts'
import { idOf, textOf } from '../../common/response.ts'
import { plainTerms, type CallContext } from '../../common/hook-context.ts'
import { neutron } from '../../clients/neutron/api.ts'

/** The port, if this target is an address in one of the subnets. */
async function portWithin(
  session: CallContext,
  target: Target,
  subnets: readonly string[],
): Promise<JsonObject | undefined> {
  const port = target.port_id ? await neutron(session).read('ports', target.port_id) : undefined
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
export function holderOf(session: CallContext, floatingIp: JsonObject): PeerResource | undefined {
  const id = idOf(floatingIp)
  const associations = session.peersOfType?.('OS::Neutron::FloatingIPAssociation') ?? []
  const stating = [...associations.filter(({ terms }) => plainTerms(terms).floatingip_id === id), session.peer(id)]
  const holder = stating.find((peer) => peer && !peer.data.has(RELEASED))
  return holder && plainTerms(holder.terms).port_id ? holder : undefined
}

function statedTarget(session: CallContext, floatingIp: JsonObject): Target {
  const holder = holderOf(session, floatingIp)
  return holder ? targetOf(plainTerms(holder.terms)) : {}
}

/** Points a floating IP where the stack says. */
export async function reconnect(session: CallContext, floatingIp: JsonObject): Promise<void> {
  await pointAt(session, floatingIp, statedTarget(session, floatingIp))
  const holder = holderOf(session, floatingIp)
  if (holder?.data.has(DISCONNECTED)) await session.save({ [DISCONNECTED]: undefined }, holder.id)
}

async function routed(
  session: CallContext,
  router: string,
  subnets: readonly string[],
): Promise<{ floatingIp: JsonObject; port: JsonObject }[]> {
  const all = await neutron(session).list(['floatingips'], 'floatingips', { query: { router_id: router } })
  const ports = await Promise.all(all.map((floatingIp) => portWithin(session, targetOf(floatingIp), subnets)))
  return all.flatMap((floatingIp, i) => (ports[i] ? [{ floatingIp, port: ports[i] }] : []))
}

/** The floating IPs that need a router's interface. One stops needing it when its port goes. */
export async function floatingIpsThrough(
  session: CallContext,
  router: string,
  subnets: readonly string[],
): Promise<Obstacle[]> {
  const found = await routed(session, router, subnets)
  return Promise.all(
    found.map(async ({ floatingIp, port }) => {
      const parts = [
        obstacle(session, { type: 'floating_ip', id: idOf(floatingIp) }),
        await portObstacle(session, port),
      ]
      return {
        blockers: parts.flatMap((part) => part.blockers),
        patienceMillis: Math.max(...parts.map((part) => part.patienceMillis)),
      }
    }),
  )
}

/** Lets an interface make way for its successor, unless a floating IP that the stack could not restore holds it too. */
export async function suspendFloatingIps(
  session: CallContext,
  router: string,
  subnets: readonly string[],
): Promise<void> {
  const found = await routed(session, router, subnets)
  if (!found.every(({ floatingIp }) => statedTarget(session, floatingIp).port_id)) return
  await Promise.all(found.map(({ floatingIp }) => pointAt(session, floatingIp, {})))
}

/** Points the stack's floating IPs back at their ports in these subnets, which have a route again. */
export async function reconnectFloatingIps(session: CallContext, subnets: readonly string[]): Promise<void> {
  const all = await neutron(session).list(['floatingips'], 'floatingips', {
    query: { fields: ['id', 'port_id', 'qos_policy_id'] },
  })
  for (const floatingIp of all.filter((each) => !each.port_id)) {
    if (await portWithin(session, statedTarget(session, floatingIp), subnets)) await reconnect(session, floatingIp)
  }
}
