import { z } from 'zod'
import { allocate } from '../neutron/allocation.ts'
import { findGroup, requireNetwork, requirePort } from '../neutron/find.ts'
import { dropPort, ports } from '../neutron/ports.ts'
import type { Port } from '../tables/neutron.ts'
import { accepted, type Actor, ok, owns, parse, Refusal, refuse, type Routes } from '../service.ts'
import { recordAction, requireServer, requireState } from './rows.ts'
import { type Server } from '../tables/nova.ts'

export const interfaceShape = z.strictObject({
  uuid: z.string().optional(),
  port: z.string().nullish(),
  fixed_ip: z.string().optional(),
  tag: z.string().optional(),
})
export type Interface = z.infer<typeof interfaceShape>

function requireFreePort(actor: Actor, id: string): Port {
  const port = requirePort(actor, id)
  return port.device_id ? refuse(409, `Port ${id} is still in use.`) : port
}

function addressesOf({ fixed_ip }: Interface): { ip_address: string }[] | undefined {
  return fixed_ip ? [{ ip_address: fixed_ip }] : undefined
}

/** What Nova checks before it accepts a boot request. What Neutron cannot find is the request's fault. */
export function checkInterface(actor: Actor, wanted: Interface): void {
  try {
    if (wanted.port) {
      if (requireFreePort(actor, wanted.port).fixed_ips.length > 0) return
      refuse(400, `Port ${wanted.port} requires a FixedIP in order to be used.`)
    }
    const { id: network_id } = requireNetwork(actor, wanted.uuid ?? '')
    if (actor.simulation.neutron.subnets.count('network_id', network_id) === 0) {
      refuse(400, `Network ${network_id} requires a subnet in order to boot instances on.`)
    }
    const trial = { id: '', network_id, mac_address: '', fixed_ips: [], device_owner: '' }
    if (wanted.fixed_ip) allocate(actor, trial, addressesOf(wanted))
  } catch (error) {
    if (!(error instanceof Refusal) || !error.type) throw error
    const taken = error.type === 'IpAddressAlreadyAllocated'
    refuse(400, taken ? `Fixed IP address ${wanted.fixed_ip} is already in use.` : error.message)
  }
}

/** The one network that the project could mean. */
export function automaticInterfaces({ simulation, who }: Actor): Interface[] {
  const usable = simulation.neutron.networks.all().filter((row) => row.project_id === who.projectId || row.shared)
  if (usable.length > 1) refuse(409, 'Multiple possible networks found, use a Network ID to be more specific.')
  return usable.map(({ id }) => ({ uuid: id }))
}

export function plug(actor: Actor, server: Server, wanted: Interface, groups: readonly string[] = []): Port {
  const fixed_ips = addressesOf(wanted)
  const network = wanted.port ? requirePort(actor, wanted.port).network_id : (wanted.uuid ?? '')
  // Nova looks at the network alone, even for a port that it is given.
  if (groups.some((name) => name !== 'default') && !requireNetwork(actor, network).port_security_enabled)
    refuse(400, 'Network requires port_security_enabled and subnet associated in order to apply security groups.')
  const port = wanted.port
    ? requireFreePort(actor, wanted.port)
    : ports.create(actor, {
        network_id: wanted.uuid,
        ...(fixed_ips && { fixed_ips }),
        ...(groups.some((name) => name !== 'default') && {
          security_groups: groups.map((name) => findGroup(actor, name)?.id),
        }),
      })
  server.interfaces.set(port.id, !wanted.port)
  return actor.simulation.neutron.ports.update(port, {
    device_id: server.id,
    device_owner: 'compute:nova',
    status: 'ACTIVE',
  })
}

export function unplug(actor: Actor, server: Server, port: Port): void {
  if (server.interfaces.get(port.id)) dropPort(actor, port)
  else actor.simulation.neutron.ports.update(port, { device_id: '', device_owner: '', status: 'DOWN' })
  server.interfaces.delete(port.id)
}

/** In the order of plugging. */
export function portsOf({ simulation }: Actor, server: Server): Port[] {
  const order = [...server.interfaces.keys()]
  return simulation.neutron.ports
    .where('device_id', server.id)
    .toSorted((a, b) => order.indexOf(a.id) - order.indexOf(b.id))
}

function show({ id, network_id, mac_address, status, fixed_ips }: Port): object {
  return { port_id: id, net_id: network_id, mac_addr: mac_address, port_state: status, fixed_ips }
}

const PLUGGABLE = ['ACTIVE', 'PAUSED', 'SHUTOFF']
const attachmentShape = z.object({
  interfaceAttachment: z.object({
    port_id: z.string().optional(),
    net_id: z.string().optional(),
    fixed_ips: z.array(z.object({ ip_address: z.string() })).optional(),
  }),
})

export const interfaceRoutes: Routes = {
  'GET servers/:/os-interface': (call, id) =>
    ok({ interfaceAttachments: portsOf(call, requireServer(call, id)).map(show) }),
  'POST servers/:/os-interface'(call, id) {
    const server = requireServer(call, id)
    const { port_id: port, net_id: uuid, fixed_ips } = parse(attachmentShape, call.body).interfaceAttachment
    requireState(server, 'attach_interface', ...PLUGGABLE)
    recordAction(call, server, 'attach_interface')
    return ok({ interfaceAttachment: show(plug(call, server, { port, uuid, fixed_ip: fixed_ips?.[0]?.ip_address })) })
  },
  'DELETE servers/:/os-interface/:'(call, id, portId) {
    const server = requireServer(call, id)
    requireState(server, 'detach_interface', ...PLUGGABLE)
    const port = call.simulation.neutron.ports.get(portId)
    if (port?.device_id !== id || !owns(call, port)) refuse(404, `Port ${portId} is not attached`)
    const action = recordAction(call, server, 'detach_interface')
    const { guestsKeepInterfaces, hostIsDown } = call.simulation.novaFaults
    if (guestsKeepInterfaces) {
      action.message = 'Error'
      action.events.push({ event: 'compute_detach_interface', result: 'Error' })
    } else if (!hostIsDown) call.simulation.later(() => port.device_id === id && unplug(call, server, port))
    return accepted()
  },
}
