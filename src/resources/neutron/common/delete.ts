import type { Blocker } from '../../../engine/model/failure.ts'
import type { JsonObject } from '../../../hot/value/plain.ts'
import type { CallContext } from '../../common/hook-context.ts'
import { type Obstacle, obstacle } from '../../rest/delete.ts'
import { idOf, textOf } from '../../common/response.ts'
import { neutron } from '../../clients/neutron/api.ts'

/** Nova removes a server's ports in the background, and they can outlast it. */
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
export async function isLeftOver(session: CallContext, port: JsonObject): Promise<boolean> {
  const [device] = deviceOf(port)
  if (device?.type !== 'server' || port.project_id !== session.cloud.projectId) return false
  const server = await session.cloud.api('compute', session).read('servers', device.id)
  return !server || textOf(server.status).endsWith('DELETED') || server['OS-EXT-STS:task_state'] === 'deleting'
}

export async function portObstacle(session: CallContext, port: JsonObject): Promise<Obstacle> {
  const found = obstacle(session, { type: 'port', id: idOf(port) }, ...deviceOf(port))
  return (await isLeftOver(session, port)) ? { ...found, patienceMillis: NOVA_CLEAN_UP_MILLIS } : found
}

/** Neutron removes these by itself. */
const SERVICE_PORT_OWNERS = new Set(['network:dhcp', 'network:distributed', 'network:router_gateway'])

/** The ports that match a filter. */
export async function portObstacles(session: CallContext, query: Record<string, string>): Promise<Obstacle[]> {
  const ports = await neutron(session).list(['ports'], 'ports', { query })
  const users = ports.filter((port) => !SERVICE_PORT_OWNERS.has(textOf(port.device_owner)))
  return Promise.all(users.map((port) => portObstacle(session, port)))
}

/** The objects of one kind, such as `subnet`, that have these values. */
export async function listedObstacles(
  session: CallContext,
  type: string,
  query: Readonly<Record<string, string>>,
): Promise<Obstacle[]> {
  const found = await neutron(session).list([`${type}s`], `${type}s`, { query })
  return found.map((each) => obstacle(session, { type, id: idOf(each) }))
}
