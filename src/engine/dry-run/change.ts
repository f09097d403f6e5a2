import { isKnown, type TermDict } from '../../hot/value/value.ts'
import { leadsToObjects, login } from '../context/connect.ts'
import { createJobContext } from '../context/job-context.ts'
import type { StackContext } from '../context/stack-context.ts'
import { isReady } from '../machine/instance-phase.ts'
import type { Instance } from '../machine/instance.ts'
import { operationOf } from '../machine/stack-record.ts'
import type { Connection } from '../model/desired-state.ts'
import { Failure } from '../model/failure.ts'
import { isSameEntry, type MoveEntry } from '../model/moves.ts'
import type { PlannedChange } from '../model/stack-status.ts'
import { prepareMoves } from '../moves/prepare-moves.ts'
import { review } from '../plan/approval.ts'
import { noteOtherOwners, takeBack } from '../stack/abandonment.ts'
import { preflight } from '../stack/preflight.ts'
import { type DesiredInput, operationFor } from './desired-input.ts'
import { differenceFinder, LookedUpNames, type PropertyDifference } from './differences.ts'
import { withOpenConditions } from './open-conditions.ts'
import { plannedOutputs } from './outputs.ts'
import { plannedStack, type PlannedStack } from './planned-resources.ts'
import { scratchContext, type ScratchOptions } from './scratch-context.ts'

export interface DryRunOptions<C> extends ScratchOptions<C> {
  readonly desired: DesiredInput<C>
  /** There is no HeatStack of this name yet, so any documents are those of an abandoned stack. */
  readonly isNew: boolean
  /** The `spec.moved` of the HeatStack that is in the cluster now. */
  readonly movedInCluster?: readonly MoveEntry[]
  /**
   * For a stack whose cloud cannot be reached, in place of `desired.cloud`. Each request to it must throw a Failure. New
   * names then count as not known yet.
   */
  readonly unreachableCloud?: C
  /** As the operator does, start nothing for an input that has been tried already. Otherwise it is planned as for a retry. */
  readonly onlyNewInput?: boolean
  readonly withOutputs?: boolean
  readonly withResources?: boolean
  readonly signal: AbortSignal
}

export interface DryRunChange {
  /** Masked, as in status. */
  readonly change: PlannedChange
  /** Masked. Absent for a resource that is new to the stack. */
  readonly differences: readonly PropertyDifference[] | undefined
  /** The resource that is there now, and the one that would be. Their secrets are `Secret` values, and not masked. */
  readonly current: Readonly<Pick<Instance, 'type' | 'properties' | 'ownership' | 'deletionPolicy'>> | undefined
  readonly desired: { readonly type: string; readonly properties: TermDict } | undefined
}

export interface DryRun<C> {
  readonly changes: readonly DryRunChange[]
  /** Masked. Resources that the template has again after they moved away. Each moves back if the stack that has it drops it. */
  readonly movesBack: readonly PlannedChange[]
  readonly needsApproval: boolean
  /** About moves between stacks that are not safe yet. */
  readonly warnings: readonly string[]
  /** Why the operator would not begin, such as objects in the cloud that a stack of this name has made. */
  readonly blockedBecause: string | undefined
  /** The nested stacks whose members are not known until applied. */
  readonly undecided: readonly string[]
  /** Undefined if the stack has no cloud, or it cannot be reached. */
  readonly cloud: C | undefined
  /** Only with `withOutputs`. Not masked, and any part may be UNKNOWN. */
  readonly outputs?: TermDict
  /** Only with `withResources`. */
  readonly stack?: PlannedStack
  /** With `onlyNewInput`: the operator has tried this input, and starts no operation. */
  readonly isIdle?: boolean
}

/**
 * What the operator would do for a desired state, with its own validation, checks and decisions. It writes nothing, to
 * the state or to the cloud. Throws what would stop the operator, with secrets masked.
 */
export async function dryRunChange<C>(options: DryRunOptions<C>): Promise<DryRun<C>> {
  const context = await contextFor(options)
  return planIn(context, options).catch((error: unknown) => {
    throw context.state.secrets.maskError(error)
  })
}

/** A new HeatStack takes back the state of an abandoned stack in the same cloud, and starts anew in another. */
async function contextFor<C>(options: DryRunOptions<C>): Promise<StackContext> {
  const { isNew, documents, desired, signal } = options
  const context = scratchContext(options)
  if (!isNew || documents.size === 0) return context
  const connection = await desired.cloud?.connect(signal)
  if (connection && !(await leadsToObjects(context, connection, { signal, forceSignal: signal }))) {
    return scratchContext({ ...options, documents: new Map() })
  }
  takeBack(context, false)
  return context
}

async function planIn<C>(
  stack: StackContext,
  {
    desired,
    unreachableCloud,
    onlyNewInput,
    withOutputs,
    withResources,
    signal,
    movedInCluster = [],
  }: DryRunOptions<C>,
): Promise<DryRun<C>> {
  const online = unreachableCloud === undefined
  const connection = online ? await login(stack, desired.cloud, signal) : offlineConnection(unreachableCloud)
  const { spec, compile, isNewInput } = operationFor(stack, desired, connection !== undefined)
  if (onlyNewInput && !isNewInput && !operationOf(stack.state.record) && !stack.state.record.pending.retry) {
    const nothing = {
      changes: [],
      movesBack: [],
      warnings: [],
      needsApproval: false,
      blockedBecause: undefined,
      undecided: [],
      cloud: undefined,
    }
    return { ...nothing, outputs: stack.state.outputs?.values, isIdle: true }
  }
  const names = new LookedUpNames(stack.state)
  const job = createJobContext(stack, connection && names.recording(connection), { signal, forceSignal: signal })
  if (online) await noteOtherOwners(job)
  const { context, liveGivers, borrowed } = await prepareMoves(job, spec, desired.policy, () => compile().stack)
  const { state } = context
  const compiled = compile()
  const block = online ? await preflight(context, spec, compiled) : undefined
  const { planned, changes, needed } = await review(context, spec, compiled, desired.policy)
  const differencesOf = differenceFinder(context, planned.wanted, compiled.stack.parameters, names)
  const describe = (change: PlannedChange): DryRunChange => {
    // A move changes no object, and another change at its path says what else happens to it.
    if (change.action === 'Move')
      return { change: state.secrets.mask(change), differences: undefined, current: undefined, desired: undefined }
    const old = state.at(change.path).findLast(isReady)
    return {
      change: state.secrets.mask(change),
      differences: old && differencesOf(change, old),
      current: old && {
        type: old.type,
        properties: old.properties,
        ownership: old.ownership,
        deletionPolicy: old.deletionPolicy,
      },
      desired: planned.wanted.get(change.path),
    }
  }
  return {
    changes: (isKnown(desired.input.parameters) ? changes : withOpenConditions(context, planned.root, changes)).map(
      describe,
    ),
    outputs: withOutputs && planned.root ? await plannedOutputs(context, planned.root) : undefined,
    stack: withResources && planned.root ? plannedStack(context, planned.wanted, planned.root) : undefined,
    movesBack: state.secrets.mask(borrowed.filter(({ path }) => !changes.some((each) => each.path === path))),
    needsApproval: needed,
    warnings: unsafeMoveWarnings(liveGivers, desired.policy.moved, movedInCluster),
    blockedBecause: block && state.secrets.scrub(block.readiness.message),
    undecided: planned.open.map((path) => state.secrets.mask({ path }).path),
    cloud: online ? connection?.cloud : undefined,
  }
}

/** A giver keeps what a taker's entry names only once that entry is in the cluster. */
function unsafeMoveWarnings(
  liveGivers: readonly string[],
  entries: readonly MoveEntry[],
  inCluster: readonly MoveEntry[],
): string[] {
  const unapplied = entries.filter((entry) => !inCluster.some((each) => isSameEntry(each, entry)))
  return liveGivers
    .filter((giver) => unapplied.some(({ stack }) => stack === giver))
    .map(
      (giver) =>
        `The move from HeatStack ${giver} is not safe yet. If that stack's change or deletion is applied before this spec.moved, ` +
        'it deletes what holds no data. Apply this HeatStack first.',
    )
}

/** A plan takes a name that it cannot find for one that is not known yet. */
function offlineConnection<C>(cloud: C): Connection<C> {
  const connection: Connection<C> = {
    identity: { authURL: '', projectId: '', region: '' },
    cloud,
    lookup: () => Promise.reject(new Failure('Template', 'a new name cannot be looked up')),
    availabilityZones: () => Promise.reject(cloudNeeded()),
    inRegion: () => connection,
  }
  return connection
}

/** What a request to an `unreachableCloud` throws. */
export function cloudNeeded(): Failure {
  return new Failure('Credentials', 'it depends on a value that only the cloud has')
}
