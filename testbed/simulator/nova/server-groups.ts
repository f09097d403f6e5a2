import { randomUUID } from 'node:crypto'
import { z } from 'zod'
import { type ApiCall, NO_CONTENT, ok, owns, parse, refuse, type Routes } from '../service.ts'
import type { ServerGroup } from '../tables/nova.ts'

const name = z.string().min(1).max(255)
const policy = z.enum(['affinity', 'anti-affinity', 'soft-affinity', 'soft-anti-affinity'])
const rules = z.strictObject({ max_server_per_host: z.coerce.number().int().min(1).optional() })
const current = z.strictObject({ name, policy, rules: rules.default({}) })
const before264 = z
  .strictObject({ name, policies: z.tuple([policy]) })
  .transform((given) => ({ name: given.name, policy: given.policies[0], rules: {} }))

export function requireServerGroup(call: ApiCall, id: string, status = 404): ServerGroup {
  const group = call.simulation.nova.serverGroups.get(id)
  return group && owns(call, group) ? group : refuse(status, `Instance group ${id} could not be found.`)
}

function show({ simulation, minor }: ApiCall, { policy, rules, ...group }: ServerGroup): object {
  const members = simulation.nova.servers.where('group', group.id).map(({ id }) => id)
  return { ...group, members, ...(minor >= 64 ? { policy, rules } : { policies: [policy], metadata: {} }) }
}

export const serverGroupRoutes: Routes = {
  'GET os-server-groups'(call) {
    const limit = Number(call.url.searchParams.get('limit')) || undefined
    const groups = call.simulation.nova.serverGroups.where('project_id', call.who.projectId).slice(0, limit)
    return ok({ server_groups: groups.map((group) => show(call, group)) })
  },
  'GET os-server-groups/:': (call, id) => ok({ server_group: show(call, requireServerGroup(call, id)) }),
  'POST os-server-groups'(call) {
    const { simulation, who, minor, body } = call
    const given = parse(z.object({ server_group: minor >= 64 ? current : before264 }), body).server_group
    if (given.policy !== 'anti-affinity' && Object.keys(given.rules).length > 0) {
      refuse(400, 'Only anti-affinity policy supports rules.')
    }
    const group = { id: randomUUID(), project_id: who.projectId, user_id: who.userId, ...given }
    return ok({ server_group: show(call, simulation.nova.serverGroups.add(group)) })
  },
  'DELETE os-server-groups/:'(call, id) {
    call.simulation.nova.serverGroups.delete(requireServerGroup(call, id))
    return NO_CONTENT
  },
}
