import { z } from 'zod'
import { versionOf } from '../neutron/ip.ts'
import type { Port } from '../tables/neutron.ts'
import { listReply } from '../paging.ts'
import {
  accepted,
  type ApiCall,
  NO_CONTENT,
  ok,
  owns,
  parse,
  refuse,
  type Reply,
  type Routes,
  runAction,
} from '../service.ts'
import { ACTIONS } from './actions.ts'
import { boot, metadataShape, nameShape, tagsShape } from './boot.ts'
import { releaseDisks } from './disks.ts'
import { portsOf, unplug } from './interfaces.ts'
import { requireServer, requireState, runTask, vmState } from './rows.ts'
import { type Server } from '../tables/nova.ts'

const STATUS_OF_TASK = new Map([
  ['resize_prep', 'RESIZE'],
  ['resize_reverting', 'REVERT_RESIZE'],
  ['rebuilding', 'REBUILD'],
  ['rebooting', 'REBOOT'],
])

function statusOf({ task, status }: Server): string {
  return STATUS_OF_TASK.get(task ?? '') ?? status
}

function addressesOf({ simulation }: ApiCall, port: Port): object[] {
  const entry = (addr: string, type: string): object => ({
    version: versionOf(addr),
    addr,
    'OS-EXT-IPS:type': type,
    'OS-EXT-IPS-MAC:mac_addr': port.mac_address,
  })
  return [
    ...port.fixed_ips.map((ip) => entry(ip.ip_address, 'fixed')),
    ...simulation.neutron.floatingIps.where('port_id', port.id).map((ip) => entry(ip.floating_ip_address, 'floating')),
  ]
}

function networking(call: ApiCall, server: Server): object {
  const { networks, groups } = call.simulation.neutron
  const ports = portsOf(call, server)
  const byNetwork = Map.groupBy(ports, (port) => networks.get(port.network_id)?.name ?? '')
  return {
    addresses: Object.fromEntries(
      [...byNetwork].map(([name, own]) => [name, own.flatMap((port) => addressesOf(call, port))]),
    ),
    security_groups: ports.flatMap((port) => port.security_groups).map((id) => ({ name: groups.get(id)?.name })),
  }
}

function show(call: ApiCall, server: Server): object {
  const { id, name, user_id, created, key_name, metadata, status, task } = server
  const { id: flavorId, name: original_name, ...sizes } = server.flavor
  return {
    id,
    name,
    user_id,
    tenant_id: server.project_id,
    created,
    updated: server.actions[0]?.start_time,
    key_name,
    metadata,
    status: statusOf(server),
    fault: status === 'ERROR' ? server.fault : undefined,
    image: server.imageId && { id: server.imageId },
    flavor: call.minor >= 47 ? { original_name, ...sizes, ephemeral: 0, swap: 0, extra_specs: {} } : { id: flavorId },
    ...networking(call, server),
    ...(call.minor >= 19 && { description: server.description }),
    ...(call.minor >= 26 && { tags: server.tags }),
    ...(call.minor >= 96 && { pinned_availability_zone: null }),
    ...(call.minor >= 100 && { scheduler_hints: server.group ? { group: [server.group] } : {} }),
    accessIPv4: '',
    accessIPv6: '',
    'OS-DCF:diskConfig': server.diskConfig,
    'OS-EXT-AZ:availability_zone': server.launched ? 'nova' : '',
    'OS-EXT-STS:task_state': task,
    'OS-EXT-STS:vm_state': vmState(server),
    'os-extended-volumes:volumes_attached': [...server.disks].map(([volume, { delete_on_termination }]) => ({
      id: volume,
      delete_on_termination,
    })),
  }
}

/** All that Nova knows of a server in a cell that is down, and shows from 2.69 on. */
function showUnknown({ id, project_id: tenant_id, created }: Server): object {
  return { id, status: 'UNKNOWN', tenant_id, created }
}

function get(call: ApiCall, id: string): Reply {
  const { novaFaults, nova } = call.simulation
  const server = novaFaults.cellIsDown && call.minor >= 69 ? nova.servers.get(id) : undefined
  return server && owns(call, server) ? ok({ server: showUnknown(server) }) : showOne(call, requireServer(call, id))
}

function showOne(call: ApiCall, server: Server): Reply {
  const groups = call.minor >= 71 && { server_groups: server.group ? [server.group] : [] }
  return ok({ server: { ...show(call, server), ...groups } })
}

/** Newest first. The name filter is a regular expression, and the marker may be a server that is gone. */
function list(call: ApiCall, view: (server: Server) => object): Reply {
  const { servers } = call.simulation.nova
  if (call.simulation.novaFaults.cellIsDown) {
    // Any filter or paging makes Nova skip the cell.
    const shown = call.minor >= 69 && call.url.search === '' ? servers.where('project_id', call.who.projectId) : []
    return ok({ servers: shown.map(showUnknown) })
  }
  const url = new URL(call.url)
  const name = new RegExp(url.searchParams.get('name') ?? '', 'i')
  const marker = url.searchParams.get('marker')
  const end = marker === null ? Infinity : servers.serial(marker)
  url.searchParams.delete('marker')
  const status = url.searchParams.get('status')
  const task = call.minor >= 83 ? url.searchParams.get('task_state') : null
  const own = servers
    .where('project_id', call.who.projectId)
    .filter((server) => server.imageId === (url.searchParams.get('image') ?? server.imageId))
    .filter((server) => (!status || statusOf(server) === status) && (!task || server.task === task))
  const rest = own.filter((server) => servers.serial(server.id) < end && name.test(server.name))
  return listReply({ ...call, url }, 'servers', rest.toReversed(), view)
}

const WITH_METADATA = ['ACTIVE', 'PAUSED', 'SUSPENDED', 'SHUTOFF']

function setMetadata(call: ApiCall, id: string, merge: boolean): Reply {
  const server = requireServer(call, id)
  const { metadata } = parse(z.object({ metadata: metadataShape }), call.body)
  requireState(server, 'update metadata', ...WITH_METADATA)
  server.metadata = { ...(merge && server.metadata), ...metadata }
  return ok({ metadata: server.metadata })
}

const labels = z.strictObject({ name: nameShape, description: z.string().nullable() }).partial()

export const serverRoutes: Routes = {
  'GET servers': (call) => list(call, ({ id, name }) => ({ id, name })),
  'GET servers/detail': (call) => list(call, (server) => show(call, server)),
  'POST servers': (call) => accepted({ server: { id: boot(call).id } }),
  'GET servers/:': get,
  'PUT servers/:': (call, id) =>
    showOne(call, Object.assign(requireServer(call, id), parse(z.object({ server: labels }), call.body).server)),
  'PUT servers/:/metadata': (call, id) => setMetadata(call, id, false),
  'POST servers/:/metadata': (call, id) => setMetadata(call, id, true),
  'DELETE servers/:/metadata/:'(call, id, key) {
    const server = requireServer(call, id)
    requireState(server, 'delete metadata', ...WITH_METADATA)
    const { [key]: removed, ...rest } = server.metadata
    if (removed === undefined) refuse(404, 'Metadata item was not found')
    server.metadata = rest
    return NO_CONTENT
  },
  'PUT servers/:/tags'(call, id) {
    if (call.minor < 26) refuse(404, 'The resource could not be found.')
    const server = requireServer(call, id)
    requireState({ ...server, task: null }, 'update tag', 'ACTIVE', 'PAUSED', 'SUSPENDED', 'SHUTOFF')
    server.tags = [...new Set(parse(z.object({ tags: tagsShape }), call.body).tags)].toSorted()
    return ok({ tags: server.tags })
  },
  'POST servers/:/action': (call, id) => runAction(ACTIONS, call, requireServer(call, id)),
  'POST servers/:/remote-consoles': () => refuse(400, 'Unavailable console type.'),
  'GET servers/:/os-instance-actions': (call, id) =>
    ok({ instanceActions: requireServer(call, id).actions.map(({ events: _, ...action }) => action) }),
  'GET servers/:/os-instance-actions/:'(call, id, request) {
    const instanceAction = requireServer(call, id).actions.find((action) => action.request_id === request)
    return instanceAction ? ok({ instanceAction }) : refuse(404, `Action ${request} not found`)
  },
  'DELETE servers/:'(call, id) {
    const server = requireServer(call, id)
    if (server.locked) refuse(409, `Instance ${id} is locked`)
    runTask(call, server, 'delete', () => {
      if (call.simulation.novaFaults.hostIsDown) return
      for (const port of portsOf(call, server)) unplug(call, server, port)
      releaseDisks(call, server)
      call.simulation.nova.servers.delete(server)
    })
    return NO_CONTENT
  },
}
