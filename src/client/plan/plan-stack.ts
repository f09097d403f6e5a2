import { policyOf } from '../../api/heat-stack.ts'
import type { Spec } from '../../api/spec.ts'
import { cloudNeeded, type DryRunChange, dryRunChange } from '../../engine/index.ts'
import type { AdoptEntry, CloudAccess } from '../../engine/model/desired-state.ts'
import { Reported } from '../../engine/model/failure-report.ts'
import { Failure } from '../../engine/model/failure.ts'
import type { FindOwners } from '../../engine/model/object-owners.ts'
import type { PlannedChange } from '../../engine/model/stack-status.ts'
import type { StackInput } from '../../hot/core/definition.ts'
import type { TermDict } from '../../hot/value/value.ts'
import type { KubeClient } from '../../kube/client.ts'
import type { ObjectName } from '../../kube/objects.ts'
import type { Cloud } from '../../resources/cloud/cloud.ts'
import type { Clouds } from '../../resources/cloud/clouds.ts'
import { missingCredentials, readCredentials } from '../../sources/credentials.ts'
import type { ObjectReader } from '../../sources/object-reader.ts'
import { SourceError } from '../../sources/source-error.ts'
import type { LiveStack } from '../cluster/cluster.ts'
import { readStateDocuments } from '../cluster/state-documents.ts'
import { masked } from '../text/masked.ts'
import { ENGINE_SETTINGS } from './engine-settings.ts'
import type { OtherStacks } from './other-stacks.ts'
import { checkQuotas } from './quota.ts'
import type { Change, PlanReport } from './report.ts'

const LOGIN_MILLIS = 15_000

function refuse(): never {
  throw cloudNeeded()
}

const UNREACHABLE_CLOUD: Cloud = { authURL: '', projectId: '', userId: '', collection: refuse, api: refuse }

export interface PlanRequest extends ObjectName, OtherStacks {
  readonly clouds: Clouds
  readonly reader: ObjectReader
  readonly findOwners: FindOwners
  readonly documents: ReadonlyMap<string, string>
  /** Undefined for a new stack. */
  readonly old: LiveStack | undefined
  readonly spec: Spec
  readonly input: StackInput
  readonly adoptData: ReadonlyMap<string, AdoptEntry> | undefined
  /** These two are as in `dryRunChange`. */
  readonly onlyNewInput?: boolean
  readonly withOutputs?: boolean
}

export interface PlannedStack {
  readonly report: Omit<PlanReport, 'inputs'>
  /** Not masked. */
  readonly outputs?: TermDict
  readonly isIdle?: boolean
  /** As in `dryRunChange`. */
  readonly movesBack?: readonly PlannedChange[]
}

/** The state to plan against, or a sentence that says why there can be no plan. An abandoned stack has state too. */
export async function readDocuments(
  client: KubeClient,
  stack: ObjectName,
  old: LiveStack | undefined,
): Promise<ReadonlyMap<string, string> | string> {
  const stored = await readStateDocuments(client, stack)
  if ('unreadable' in stored) {
    return old
      ? `${stored.unreadable} What happens to each resource is left out; spec.dryRun has the operator say it.`
      : new Map()
  }
  const isGone = stored.documents.size === 0 && old?.status.stackId
  return isGone ? "The stack's state is gone, so there is nothing to compare with." : stored.documents
}

/** The operator's dry run of one input, with the quotas that it would exceed. */
export async function planStack(request: PlanRequest): Promise<PlannedStack> {
  const { clouds: _, reader: __, old, spec, input, adoptData, ...options } = request
  const { access, leftOut } = await logIn(request)
  const { signal } = new AbortController()
  try {
    const dryRun = await dryRunChange({
      ...ENGINE_SETTINGS,
      ...options,
      isNew: !old,
      movedInCluster: old?.spec.moved,
      desired: { input, adoptData, policy: policyOf(spec), cloud: access },
      unreachableCloud: spec.cloud && !access ? UNREACHABLE_CLOUD : undefined,
      signal,
    })
    const { changes, needsApproval, blockedBecause, undecided, cloud, outputs, isIdle, warnings } = dryRun
    const quotas = cloud && (await checkQuotas(changes, cloud, { signal, forceSignal: signal }))
    const open = undecided.map((path) => `Which members ${path} has is not known until applied.`)
    const report = {
      changes: changes.map(reported),
      needsApproval,
      warnings: [...(blockedBecause ? [blockedBecause] : []), ...warnings, ...(quotas?.warnings ?? [])],
      leftOut: [...leftOut, ...open, ...(quotas?.leftOut ?? [])],
    }
    return { report, outputs, isIdle, movesBack: dryRun.movesBack }
  } catch (error) {
    const category = error instanceof Reported ? error.report.category : error instanceof Failure && error.category
    if (leftOut.length === 0 || category !== 'Credentials' || !(error instanceof Error)) throw error
    return {
      report: {
        warnings: [],
        leftOut: [...leftOut, `What happens to each resource is left out too: ${error.message}.`],
      },
    }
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
  reader,
  clouds,
  namespace,
  name,
  spec,
}: PlanRequest): Promise<{ access?: CloudAccess<Cloud>; leftOut: string[] }> {
  try {
    const access = await readCredentials(reader, clouds, spec, name)
    if (spec.cloud && !access) throw missingCredentials(spec.cloud.secretRef.name, namespace)
    await access?.connect(AbortSignal.timeout(LOGIN_MILLIS))
    return { access, leftOut: [] }
  } catch (error) {
    if (!(error instanceof SourceError || error instanceof Failure || error instanceof DOMException)) throw error
    return { leftOut: [`New names and quotas were not checked, for lack of access to the cloud: ${error.message}`] }
  }
}
