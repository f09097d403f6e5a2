import { isDeepStrictEqual } from 'node:util'
import { policyOf } from '../../api/heat-stack.ts'
import type { Spec, SpecInput } from '../../api/spec.ts'
import { SourceError } from '../../sources/source-error.ts'
import { missingCredentials, readCredentials } from '../../sources/credentials.ts'
import { readAdoptData } from '../../sources/adopt-data.ts'
import type { CloudAccess } from '../../engine/model/desired-state.ts'
import { Reported } from '../../engine/model/failure-report.ts'
import { Failure } from '../../engine/model/failure.ts'
import type { PlannedChange } from '../../engine/model/stack-status.ts'
import { CloudChanged, cloudNeeded, type DryRunChange, dryRunChange, isDestructive } from '../../engine/index.ts'
import { NetworkPolicy } from '../../openstack/http/network-guard.ts'
import { catalogue } from '../../resources/catalogue.ts'
import { Clouds } from '../../resources/cloud/clouds.ts'
import type { Cloud } from '../../resources/cloud/cloud.ts'
import { UserError } from '../user-error.ts'
import type { Cluster, LiveStack } from '../cluster/cluster.ts'
import { ownersFinder } from '../cluster/object-owners.ts'
import { readStateDocuments } from '../cluster/state-documents.ts'
import { objectReaderFor, rethrowAsUserError } from '../cluster/sources.ts'
import { masked } from '../text/masked.ts'
import type { Change, PlanReport } from './report.ts'
import { ENGINE_SETTINGS } from './engine-settings.ts'
import { checkQuotas } from './quota.ts'
import { readDraftInput, type SpecChange, withDefaults } from '../spec/spec-change.ts'

const LOGIN_MILLIS = 15_000

function refuse(): never {
  throw cloudNeeded()
}

const UNREACHABLE_CLOUD: Cloud = { authURL: '', projectId: '', userId: '', collection: refuse, api: refuse }

export type PlanSeverity = 'none' | 'harmless' | 'destructive' | 'unknown'

/** What a change would do to a stack; `old` is undefined for a new one. It writes nothing, to the cluster or to the cloud. */
export function planChange(
  cluster: Cluster,
  name: string,
  old: LiveStack | undefined,
  change: SpecChange,
): Promise<PlanReport> {
  const spec = withDefaults(change.after.spec)
  const clouds = new Clouds({ catalogue, network: new NetworkPolicy(cluster.allowedNetworks) })
  return plan({ cluster, clouds, name, old, spec, change })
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

interface PlanRequest {
  readonly cluster: Cluster
  readonly clouds: Clouds
  readonly name: string
  readonly old: LiveStack | undefined
  readonly spec: Spec
  readonly change: SpecChange
}

async function plan(request: PlanRequest): Promise<PlanReport> {
  const { cluster, name, old, spec, change } = request
  const inputs = change.before ? changedInputs(change.before.spec, spec) : []
  const withoutChanges = (...why: string[]): PlanReport => ({ inputs, warnings: [], leftOut: why })
  // An abandoned stack has state, so it is read even for a new HeatStack.
  const stack = { namespace: cluster.namespace, name }
  const stored = await readStateDocuments(cluster.client, stack)
  if ('unreadable' in stored && old) {
    return withoutChanges(
      `${stored.unreadable} What happens to each resource is left out; spec.dryRun has the operator say it.`,
    )
  }
  const documents = 'documents' in stored ? stored.documents : new Map<string, string>()
  if (documents.size === 0 && old?.status.stackId)
    return withoutChanges("The stack's state is gone, so there is nothing to compare with.")
  const input = await readDraftInput(cluster, change.written)
  const adoptData = await readAdoptData(objectReaderFor(cluster), spec).catch(rethrowAsUserError)
  const { access, leftOut } = await logIn(request)
  const { signal } = new AbortController()
  try {
    const dryRun = await dryRunChange({
      ...ENGINE_SETTINGS,
      ...stack,
      documents,
      isNew: !old,
      findOwners: ownersFinder(cluster, stack),
      desired: { input, adoptData, policy: policyOf(spec), cloud: access },
      unreachableCloud: spec.cloud && !access ? UNREACHABLE_CLOUD : undefined,
      signal,
    })
    const { changes, needsApproval, blockedBecause, undecided, cloud } = dryRun
    const quotas = cloud && (await checkQuotas(changes, cloud, { signal, forceSignal: signal }))
    const open = undecided.map((path) => `Which members ${path} has is not known until applied.`)
    return {
      inputs,
      changes: changes.map(reported),
      needsApproval,
      warnings: [...(blockedBecause ? [blockedBecause] : []), ...(quotas?.warnings ?? [])],
      leftOut: [...leftOut, ...open, ...(quotas?.leftOut ?? [])],
    }
  } catch (error) {
    const category = error instanceof Reported ? error.report.category : error instanceof Failure && error.category
    if (leftOut.length === 0 || category !== 'Credentials' || !(error instanceof Error)) throw error
    return withoutChanges(...leftOut, `What happens to each resource is left out too: ${error.message}.`)
  }
}

function reported({ change, differences }: DryRunChange): Change & PlannedChange {
  if (!differences) return change
  const plain = differences.map(({ property, before, after }) => ({
    property,
    before: before === undefined ? undefined : masked(before),
    after: after === undefined ? undefined : masked(after),
  }))
  return { ...change, differences: plain }
}

async function logIn({
  cluster,
  clouds,
  name,
  spec,
}: PlanRequest): Promise<{ access?: CloudAccess<Cloud>; leftOut: string[] }> {
  try {
    const access = await readCredentials(objectReaderFor(cluster), clouds, spec, name)
    if (spec.cloud && !access) throw missingCredentials(spec.cloud.secretRef.name, cluster.namespace)
    await access?.connect(AbortSignal.timeout(LOGIN_MILLIS))
    return { access, leftOut: [] }
  } catch (error) {
    if (!(error instanceof SourceError || error instanceof Failure || error instanceof DOMException)) throw error
    return { leftOut: [`New names and quotas were not checked, for lack of access to the cloud: ${error.message}`] }
  }
}

/** Gives names and no values, because only the template tells which values are hidden. */
function changedInputs(before: SpecInput, after: SpecInput): string[] {
  const partsOf = ({
    template,
    environments,
    files = {},
    parameters = {},
    parametersFrom = [],
  }: SpecInput): Map<string, unknown> =>
    new Map<string, unknown>([
      ['template', template],
      ['environments', environments],
      ...Object.entries(files).map(([path, source]) => [`file ${path}`, source] as const),
      ...Object.entries(parameters).map(([key, value]) => [`parameter ${key}`, value] as const),
      ...parametersFrom.map((source) => [`parameter ${source.name}`, source] as const),
    ])
  const [old, now] = [partsOf(before), partsOf(after)]
  return [...new Set([...old.keys(), ...now.keys()])].filter((part) => !isDeepStrictEqual(old.get(part), now.get(part)))
}
