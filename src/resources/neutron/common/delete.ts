import type { Blocker } from '../../../engine/model/failure.ts'
import type { JsonObject } from '../../../hot/value/plain.ts'
import type { HookContext } from '../../common/hook-context.ts'
import { type DeleteBlocker, blockedBy } from '../../rest/delete.ts'
import { idOf, textOf } from '../../common/response.ts'
import { neutron } from '../../clients/neutron/api.ts'

/** Nova removes a server's ports in the background, so they can exist for a while after the server is gone. */
const NOVA_CLEAN_UP_MILLIS = 60_000

export function deviceOf(port: JsonObject): Blocker[] {
  const [owner, id] = [textOf(port.device_owner), textOf(port.device_id)]
  if (id === '') return []
  if (owner.startsWith('compute:')) return [{ type: 'server', id }]
  if (owner === 'network:floatingip') return [{ type: 'floating_ip', id }]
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
const SERVICE_PORT_OWNERS = new Set(['network:dhcp', 'network:distributed', 'network:router_gateway'])

/** The ports that match a filter. */
export async function portBlockers(context: HookContext, query: Record<string, string>): Promise<DeleteBlocker[]> {
  const ports = await neutron(context).list(['ports'], 'ports', { query })
  const users = ports.filter((port) => !SERVICE_PORT_OWNERS.has(textOf(port.device_owner)))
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
