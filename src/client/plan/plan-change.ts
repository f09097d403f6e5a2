import { trackedBy } from '../../api/tracking.ts'
import { CloudChanged, isDestructive } from '../../engine/index.ts'
import { Reported } from '../../engine/model/failure-report.ts'
import { Failure } from '../../engine/model/failure.ts'
import { hasCode } from '../../kube/client.ts'
import { NetworkPolicy } from '../../openstack/http/network-guard.ts'
import { catalogue } from '../../resources/catalogue.ts'
import { Clouds } from '../../resources/cloud/clouds.ts'
import { readAdoptData } from '../../sources/adopt-data.ts'
import type { Cluster, LiveStack } from '../cluster/cluster.ts'
import { ownersFinder } from '../cluster/object-owners.ts'
import { objectReaderFor, rethrowAsUserError } from '../cluster/sources.ts'
import { readDraftInput, type SpecChange, withDefaults } from '../spec/spec-change.ts'
import { UserError } from '../user-error.ts'
import { changedInputs, changedSources } from './changed-inputs.ts'
import { otherStacksOf } from './other-stacks.ts'
import { planStack, readDocuments } from './plan-stack.ts'
import type { PlanReport, PlanSeverity } from './report.ts'

/** What a change would do to a stack; `old` is undefined for a new one. It writes nothing, to the cluster or to the cloud. */
export function planChange(
  cluster: Cluster,
  name: string,
  old: LiveStack | undefined,
  change: SpecChange,
): Promise<PlanReport> {
  const clouds = new Clouds({ catalogue, network: new NetworkPolicy(cluster.allowedNetworks) })
  return plan(cluster, clouds, name, old, change)
    .catch((error: unknown) => {
      throw error instanceof Failure || error instanceof Reported || error instanceof CloudChanged
        ? new UserError(error.message)
        : error
    })
    .finally(() => clouds.close())
}

export function severityOf(report: PlanReport): PlanSeverity {
  if (!report.changes) return 'unknown'
  if (report.changes.some(isDestructive)) return 'destructive'
  return report.changes.length > 0 ? 'harmless' : 'none'
}

async function plan(
  cluster: Cluster,
  clouds: Clouds,
  name: string,
  old: LiveStack | undefined,
  change: SpecChange,
): Promise<PlanReport> {
  const spec = withDefaults(change.after.spec)
  const stack = { namespace: cluster.namespace, name }
  const inputs = await inputsChangedBy(cluster, change)
  const documents = await readDocuments(cluster.client, stack, old)
  if (typeof documents === 'string') return { inputs, warnings: [], leftOut: [documents] }
  const reader = objectReaderFor(cluster)
  const input = await readDraftInput(cluster, change.written)
  const adoptData = await readAdoptData(reader, spec).catch(rethrowAsUserError)
  const live = await cluster.list().catch((error: unknown) => (hasCode(error, 403) ? [] : Promise.reject(error)))
  const findOwners = ownersFinder(cluster, stack)
  const { report } = await planStack({
    ...stack,
    clouds,
    reader,
    findOwners,
    documents,
    old,
    ...otherStacksOf(
      cluster.client,
      stack,
      live.map(({ metadata, spec: its }) => ({ ...metadata, spec: its })),
    ),
    spec,
    input,
    adoptData,
  })
  const tool = old && trackedBy(old.metadata)
  const unseen = tool
    ? [`What a commit changes in the HeatStack and its Secrets, since ${tool} tracks it. Plan that with -k or -f.`]
    : []
  return { inputs, ...report, leftOut: [...report.leftOut, ...unseen] }
}

/** The flags give texts where the stack may have references to ConfigMaps, so only the content can tell what changes. */
async function inputsChangedBy(cluster: Cluster, { before, written, after }: SpecChange): Promise<string[]> {
  const bySpec = before ? changedSources(before.spec, after.spec) : []
  if (!before || bySpec.length === 0) return []
  try {
    const [old, now] = await Promise.all([readDraftInput(cluster, before), readDraftInput(cluster, written)])
    // A stack that the plugin made has its environments' hidden values set apart, so there the spec is the better witness.
    return changedInputs(old, now).filter((part) => part !== 'environments' || bySpec.includes(part))
  } catch (error) {
    if (error instanceof UserError) return bySpec
    throw error
  }
}
