import type { Blocker } from '../../../engine/model/failure.ts'
import type { JsonObject } from '../../../hot/value/plain.ts'
import type { HookContext } from '../../common/hook-context.ts'
import { type DeleteBlocker, blockedBy, deleteWhenUnused, ignoreUnlistable } from '../../rest/delete.ts'
import { idOf, textOf } from '../../common/response.ts'
import { neutron } from '../../clients/neutron/api.ts'
import { setGateway } from '../../clients/neutron/external-network.ts'

/** Nova removes a server's ports in the background, so they can exist for a while after the server is gone. */
const NOVA_CLEAN_UP_MILLIS = 60_000

export function deviceOf(port: JsonObject): Blocker[] {
  const [owner, id] = [textOf(port.device_owner), textOf(port.device_id)]
  if (id === '') return []
  if (owner.startsWith('compute:')) return [{ type: 'server', id }]
  if (owner === 'network:floatingip') return [{ type: 'floating_ip', id }]
  if (owner === 'trunk:subport') return [{ type: 'trunk', id }]
  if (/^network:(ha_)?router/.test(owner)) return [{ type: 'router', id }]
  return [{ type: id.startsWith('lb-') ? 'load_balancer' : 'device', id: id.replace(/^lb-/, '') }]
}

/** Whether the port's device is a server that is gone or going. */
export async function isLeftOver(context: HookContext, port: JsonObject): Promise<boolean> {
  const [device] = deviceOf(port)
  if (device?.type !== 'server' || port.project_id !== context.cloud.projectId) return false
  const server = await context.cloud.api('compute', context).read('servers', device.id)
  return !server || textOf(server.status).endsWith('DELETED') || server['OS-EXT-STS:task_state'] === 'deleting'
}

export async function portBlocker(context: HookContext, port: JsonObject): Promise<DeleteBlocker> {
  const found = blockedBy(context, { type: 'port', id: idOf(port) }, ...deviceOf(port))
  return (await isLeftOver(context, port)) ? { ...found, graceMillis: NOVA_CLEAN_UP_MILLIS } : found
}

/** Neutron removes these by itself. */
const SERVICE_PORT_OWNERS = new Set(['network:dhcp', 'network:distributed', 'network:floatingip_agent_gateway'])

/** A router's other ports, such as its gateway and those for high availability, go with it. */
export function isRouterInterface({ device_owner }: JsonObject): boolean {
  return /^network:(router_interface|ha_router_replicated_interface)/.test(textOf(device_owner))
}

/** The ports that match a filter. */
export async function portBlockers(
  context: HookContext,
  query: Record<string, string>,
  isUser: (port: JsonObject) => boolean = (): boolean => true,
): Promise<DeleteBlocker[]> {
  const ports = await neutron(context).list(['ports'], 'ports', { query })
  const users = ports.filter((port) => !SERVICE_PORT_OWNERS.has(textOf(port.device_owner)) && isUser(port))
  return Promise.all(users.map((port) => portBlocker(context, port)))
}

/** The objects of one kind, such as `subnet`, that have these values. */
export async function listBlockers(
  context: HookContext,
  type: string,
  query: Readonly<Record<string, string>>,
): Promise<DeleteBlocker[]> {
  const found = await neutron(context).list([`${type}s`], `${type}s`, { query })
  return found.map((each) => blockedBy(context, { type, id: idOf(each) }))
}

/** For a test that Neutron has no filter for, or a kind that it may lack. `type` is such as `trunk`. */
export async function searchBlockers(
  context: HookContext,
  type: string,
  isUser: (item: JsonObject) => boolean,
  fields?: readonly string[],
): Promise<DeleteBlocker[]> {
  const query = { fields: fields && ['id', ...fields] }
  const plural = `${type.replace(/y$/, 'ie')}s`
  const all = await neutron(context).list([plural], plural, { query }).catch(ignoreUnlistable)
  return all.filter(isUser).map((each) => blockedBy(context, { type, id: idOf(each) }))
}

/** Neutron keeps a router's gateway while a floating IP needs it. */
export function removeGateway(context: HookContext, router: string): Promise<void> {
  return deleteWhenUnused(context, {
    what: `the gateway of router ${router}`,
    request: () => setGateway(context, router, ''),
    blockers: () => listBlockers(context, 'floatingip', { router_id: router }),
  })
}
