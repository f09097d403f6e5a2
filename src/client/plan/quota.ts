import { Failure } from '../../engine/model/failure.ts'
import type { DryRunChange } from '../../engine/index.ts'
import type { Json, JsonObject } from '../../hot/value/plain.ts'
import { objectIn, textIn } from '../../openstack/http/fields.ts'
import type { Api, Cloud } from '../../resources/cloud/cloud.ts'
import { plainTerms } from '../../resources/common/hook-context.ts'
import { type Cost, costOf, costOfBackup, type CloudReader, type QuotaService } from './costs.ts'

type AbortSignals = Parameters<Cloud['api']>[1]
type Need = Cost & { readonly path: string }

export interface QuotaCheck {
  readonly warnings: string[]
  readonly leftOut: string[]
}

/** Reads quotas and objects, each only once. If the cloud refuses a request, its answer is empty and `leftOut` says so. */
class QuotaReader implements CloudReader {
  readonly leftOut = new Map<QuotaService, string>()
  readonly #cloud: Cloud
  readonly #signals: AbortSignals
  readonly #answers = new Map<string, Promise<JsonObject>>()

  constructor(cloud: Cloud, signals: AbortSignals) {
    this.#cloud = cloud
    this.#signals = signals
  }

  async read(service: QuotaService, collection: string, id: Json | undefined): Promise<JsonObject> {
    if (typeof id !== 'string' || id === '') return {}
    return this.#cached(service, `${collection}/${id}`, async (api) => {
      return objectIn(Object.values((await api.find([collection, id])) ?? {})[0])
    })
  }

  async volumeType(nameOrId: string | undefined): Promise<string | undefined> {
    return textIn((await this.read('volume', 'types', nameOrId ?? 'default')).name) ?? nameOrId
  }

  /** Negative for no limit. */
  async limit(cost: Cost): Promise<number> {
    return Number((await this.#entry(cost)).limit ?? -1)
  }

  /** Nova reports no use for the quotas of one user or one group. */
  async used(cost: Cost): Promise<number> {
    const count = (list: Json | undefined): number => (Array.isArray(list) ? list.length : 0)
    if (cost.group !== undefined) return count((await this.read('compute', 'os-server-groups', cost.group)).members)
    if (cost.quota === 'key_pairs') {
      const list = async (api: Api): Promise<JsonObject> => ({ all: await api.list(['os-keypairs'], 'keypairs') })
      return count((await this.#cached('compute', 'key pairs', list)).all)
    }
    const { used, in_use: inUse, reserved } = await this.#entry(cost)
    return Number(used ?? inUse ?? 0) + Number(reserved ?? 0)
  }

  async #entry({ service, quota }: Cost): Promise<JsonObject> {
    const project = this.#cloud.projectId
    const quotas = await this.#cached(service, 'quotas', async (api) => {
      if (service === 'network') return objectIn((await api.get(['quotas', project, 'details'])).quota)
      if (service === 'compute') return objectIn((await api.get(['os-quota-sets', project, 'detail'])).quota_set)
      return objectIn((await api.get(['os-quota-sets', project], { query: { usage: true } })).quota_set)
    })
    return objectIn(quotas[quota])
  }

  #cached(service: QuotaService, what: string, read: (api: Api) => Promise<JsonObject>): Promise<JsonObject> {
    const key = `${service} ${what}`
    const answer =
      this.#answers.get(key) ??
      read(this.#cloud.api(service, this.#signals)).catch((error: unknown) => {
        if (!(error instanceof Failure)) throw error
        this.leftOut.set(service, `The ${service} quotas were not all checked: ${error.message}`)
        return {}
      })
    this.#answers.set(key, answer)
    return answer
  }
}

/** What a change needs at its peak. A replaced object is deleted last, so it frees no quota unless it is deleted early. */
async function needsOf({ change, current: old, desired: next }: DryRunChange, reader: CloudReader): Promise<Need[]> {
  const { path, action, early } = change
  const added = next && action !== 'Adopt' ? await costOf(next.type, plainTerms(next.properties), reader) : []
  const current = old && old.ownership !== 'external' ? await costOf(old.type, plainTerms(old.properties), reader) : []
  const stays = action === 'Update' || action === 'Rebuild'
  const freed =
    stays || (early && old?.deletionPolicy !== 'Retain') ? current.filter(({ perObject }) => !perObject) : []
  const isBackedUp = !stays && old?.type === 'OS::Cinder::Volume' && old.deletionPolicy === 'Snapshot'
  const costs = [...added, ...freed.map((cost) => ({ ...cost, amount: -cost.amount }))]
  return [...costs, ...(isBackedUp ? costOfBackup(current) : [])].map((cost) => ({ ...cost, path }))
}

async function quotaWarnings(needs: readonly Need[], reader: QuotaReader): Promise<string[]> {
  const [need] = needs.toSorted((a, b) => b.amount - a.amount)
  const total = needs.reduce((sum, { amount }) => sum + amount, 0)
  const limit = need && total > 0 ? await reader.limit(need) : -1
  if (!need || limit < 0) return []
  const warning = `This would exceed the quota "${need.quota}"`
  if (need.perObject)
    return need.amount > limit ? [`${warning}: ${need.path} needs ${need.amount}, of at most ${limit}.`] : []
  const used = await reader.used(need)
  return used + total > limit ? [`${warning}: it needs ${total} more, and ${used} of ${limit} are used.`] : []
}

export async function checkQuotas(
  changes: readonly DryRunChange[],
  cloud: Cloud,
  signals: AbortSignals,
): Promise<QuotaCheck> {
  const reader = new QuotaReader(cloud, signals)
  const needs = (await Promise.all(changes.map((change) => needsOf(change, reader)))).flat()
  // Server groups that do not exist yet have no id, so their members can be counted only if there is one such group.
  const oneNewGroup = needs.filter(({ quota, amount }) => quota === 'server_groups' && amount > 0).length === 1
  const countable = needs.filter(({ group }) => group !== '' || oneNewGroup)
  const byQuota = Map.groupBy(countable, ({ service, quota, group }) => `${service} ${quota} ${group}`)
  const warnings = await Promise.all([...byQuota.values()].map((each) => quotaWarnings(each, reader)))
  return { warnings: warnings.flat(), leftOut: [...reader.leftOut.values()] }
}
