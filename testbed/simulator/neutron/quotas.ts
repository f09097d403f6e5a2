import { z } from 'zod'
import { type ApiCall, NO_CONTENT, ok, parse, refuse, type Reply, requireAdmin, type Routes } from '../service.ts'
import type { NeutronTables } from '../tables/neutron.ts'

const TABLES = {
  network: 'networks',
  subnet: 'subnets',
  port: 'ports',
  router: 'routers',
  floatingip: 'floatingIps',
  security_group: 'groups',
  security_group_rule: 'rules',
} as const satisfies Record<string, keyof NeutronTables>
const KINDS = [...Object.keys(TABLES), 'subnetpool', 'rbac_policy']
const UNLIMITED = -1

const requestShape = z.object({
  quota: z.object({ force: z.boolean().optional() }).catchall(z.int().min(UNLIMITED)),
})

function show(call: ApiCall, project: string): Reply {
  if (project !== call.who.projectId) requireAdmin(call, 'get_quota')
  const limits = KINDS.map((kind) => [kind, call.simulation.quota(project, kind)] as const)
  return ok({
    quota: Object.fromEntries(limits.map(([kind, limit]) => [kind, limit === Infinity ? UNLIMITED : limit])),
  })
}

/** Since 2025.1, a limit below what the project uses needs `force`. */
function update(call: ApiCall, project: string): Reply {
  const { simulation } = call
  requireAdmin(call, 'update_quota')
  const { force, ...given } = parse(requestShape, call.body).quota
  const limits = new Map(Object.entries(given).map(([kind, limit]) => [kind, limit === UNLIMITED ? Infinity : limit]))
  const unknown = [...limits.keys()].filter((kind) => !KINDS.includes(kind))
  if (unknown.length > 0) refuse(400, `Unrecognized attribute(s) '${unknown.join(', ')}'`)
  for (const [kind, table] of simulation.newer && !force ? Object.entries(TABLES) : []) {
    const [used, limit = Infinity] = [simulation.neutron[table].count('project_id', project), limits.get(kind)]
    if (used > limit)
      refuse(400, `Quota limit ${limit} for ${kind} must be greater than or equal to already used ${used}`)
  }
  for (const [kind, limit] of limits) simulation.setQuota(project, kind, limit)
  return show(call, project)
}

export const quotaRoutes: Routes = {
  'GET quotas/:': show,
  'GET quotas/:/default': () => ok({ quota: Object.fromEntries(KINDS.map((kind) => [kind, UNLIMITED])) }),
  'PUT quotas/:': update,
  'DELETE quotas/:'(call, project) {
    requireAdmin(call, 'delete_quota')
    for (const kind of KINDS) call.simulation.setQuota(project, kind, Infinity)
    return NO_CONTENT
  },
}
