import type { Signals } from '../../engine/run.ts'
import { Failure } from '../../engine/failure.ts'
import type { PlannedChange } from '../../engine/view.ts'
import type { Json } from '../../hot/plain.ts'
import { isList, reveal, type TermDict } from '../../hot/value.ts'
import { objectIn } from '../../openstack/fields.ts'
import type { Api, Cloud } from '../../resources/cloud.ts'
import type { Rehearsal } from './rehearsal.ts'

type Service = 'compute' | 'volume' | 'network'
type Cost = readonly [service: Service, quota: string, amount: number]
interface Allowance {
  readonly used: number
  readonly limit: number
}

const NEUTRON_QUOTAS = new Map(
  Object.entries({
    Net: 'network',
    ProviderNet: 'network',
    Subnet: 'subnet',
    SubnetPool: 'subnetpool',
    Port: 'port',
    Router: 'router',
    FloatingIP: 'floatingip',
    SecurityGroup: 'security_group',
    SecurityGroupRule: 'security_group_rule',
    RBACPolicy: 'rbac_policy',
    Trunk: 'trunk',
  }).map(([type, quota]) => [`OS::Neutron::${type}`, quota]),
)

/** The fields of Nova's and Cinder's absolute limits. */
const LIMITS = {
  instances: ['totalInstancesUsed', 'maxTotalInstances'],
  cores: ['totalCoresUsed', 'maxTotalCores'],
  ram: ['totalRAMUsed', 'maxTotalRAMSize'],
  server_groups: ['totalServerGroupsUsed', 'maxServerGroups'],
  volumes: ['totalVolumesUsed', 'maxTotalVolumes'],
  gigabytes: ['totalGigabytesUsed', 'maxTotalVolumeGigabytes'],
} as const

type Flavors = (id: string) => Promise<Json | undefined>

async function costOf(type: string, properties: TermDict, flavors: Flavors): Promise<Cost[]> {
  const value = (key: string): ReturnType<typeof reveal> => reveal(properties.get(key) ?? null)
  const neutron = NEUTRON_QUOTAS.get(type)
  const rules = value('rules')
  if (neutron)
    return [
      ['network', neutron, 1],
      ['network', 'security_group_rule', isList(rules) ? rules.length : 0],
    ]
  if (type === 'OS::Cinder::Volume')
    return [
      ['volume', 'volumes', 1],
      ['volume', 'gigabytes', Number(value('size'))],
    ]
  if (type === 'OS::Nova::ServerGroup') return [['compute', 'server_groups', 1]]
  if (type !== 'OS::Nova::Server') return []
  const id = value('flavor')
  const { vcpus = 0, ram = 0 } = objectIn(typeof id === 'string' ? await flavors(id) : undefined) ?? {}
  return [
    ['compute', 'instances', 1],
    ['compute', 'cores', Number(vcpus)],
    ['compute', 'ram', Number(ram)],
  ]
}

/** What the plan needs at its peak: an old object is deleted last, unless it goes early. */
export async function demand(
  { changes, wanted, state }: Pick<Rehearsal, 'changes' | 'wanted' | 'state'>,
  flavors: Flavors,
): Promise<Map<Service, Map<string, number>>> {
  const costs = async ({ path, action, early }: PlannedChange): Promise<Cost[]> => {
    const [next, old] = [wanted.get(path), state.at(path).findLast(({ ready }) => ready)]
    const added = next && action !== 'Adopt' ? await costOf(next.type, next.properties, flavors) : []
    const freesOld = old && (early || action === 'Update' || action === 'Rebuild')
    const freed = freesOld ? await costOf(old.type, old.properties, flavors) : []
    return [...added, ...freed.map(([service, quota, amount]): Cost => [service, quota, -amount])]
  }
  const totals = new Map<Service, Map<string, number>>()
  for (const [service, quota, amount] of (await Promise.all(changes.map(costs))).flat()) {
    const sums = totals.get(service) ?? new Map<string, number>()
    totals.set(service, sums.set(quota, (sums.get(quota) ?? 0) + amount))
  }
  return totals
}

async function allowances(api: Api, service: Service, projectId: string): Promise<Map<string, Allowance>> {
  if (service === 'network') {
    const quotas = Object.entries(objectIn((await api.get(['quotas', projectId, 'details'])).quota) ?? {})
    return new Map(
      quotas.map(([quota, facts]) => {
        const { used = 0, reserved = 0, limit = -1 } = objectIn(facts) ?? {}
        return [quota, { used: Number(used) + Number(reserved), limit: Number(limit) }]
      }),
    )
  }
  const absolute = objectIn(objectIn((await api.get(['limits'])).limits)?.absolute) ?? {}
  return new Map(
    Object.entries(LIMITS).map(([quota, [used, limit]]) => {
      return [quota, { used: Number(absolute[used] ?? 0), limit: Number(absolute[limit] ?? -1) }]
    }),
  )
}

export interface QuotaFindings {
  readonly warnings: string[]
  readonly leftOut: string[]
}

export async function checkQuotas(rehearsal: Rehearsal, cloud: Cloud, signals: Signals): Promise<QuotaFindings> {
  const known = new Map<string, Promise<Json | undefined>>()
  const flavors: Flavors = (id) => {
    const flavor = known.get(id) ?? cloud.api('compute', signals).read('flavors', id)
    known.set(id, flavor)
    return flavor
  }
  const findings: QuotaFindings = { warnings: [], leftOut: [] }
  for (const [service, sums] of await demand(rehearsal, flavors)) {
    const needs = [...sums].filter(([, amount]) => amount > 0)
    if (needs.length === 0) continue
    try {
      const allowed = await allowances(cloud.api(service, signals), service, cloud.projectId)
      for (const [quota, amount] of needs) {
        const { used, limit } = allowed.get(quota) ?? { used: 0, limit: -1 }
        if (limit < 0 || used + amount <= limit) continue
        findings.warnings.push(
          `This would exceed the quota "${quota}": it needs ${amount} more, and ${used} of ${limit} are used.`,
        )
      }
    } catch (error) {
      if (!(error instanceof Failure)) throw error
      findings.leftOut.push(`The ${service} quotas were not checked: ${error.message}`)
    }
  }
  return findings
}
