import { holdsData, isInService, takesData } from '../context/data-loss.ts'
import type { JobContext } from '../context/job-context.ts'
import { checkTakeovers } from '../context/other-owners.ts'
import { walkOptionsOf } from '../graph/walk-options.ts'
import type { JobBlock } from '../machine/action.ts'
import { isReady } from '../machine/instance-phase.ts'
import {
  appliesInput,
  type Grant,
  isUnattended,
  type OperationSpec,
  subjectOf,
  type Takeover,
  unhealthyIn,
} from '../machine/operation.ts'
import type { StoredPlan } from '../machine/stack-record.ts'
import type { Policy } from '../model/desired-state.ts'
import { Reported } from '../model/failure-report.ts'
import { formatMoveEntry } from '../model/moves.ts'
import { isWithin } from '../model/path.ts'
import type { PlannedChange } from '../model/stack-status.ts'
import { pathOfPart } from '../operations/snapshots.ts'
import { deletedAlong } from '../steps/delete.ts'
import { checkAdoptData, checkAdoption, checkSinglePath } from './adoption-checks.ts'
import { isDestructive, plan, type PlanResult, type PlanTarget } from './plan.ts'

const NAMED = 10

/** The reason to wait, or what the operation may do. */
export interface Authorisation extends Grant {
  readonly block?: JobBlock
}

type ApprovalPolicy = Pick<Policy, 'dryRun' | 'requireApproval'>
type Level = NonNullable<Policy['requireApproval']>

export interface Review {
  readonly planned: PlanResult
  /** Objects to adopt that have the marker of a stack that is not known here. */
  readonly foreign: readonly Takeover[]
  readonly changes: readonly PlannedChange[]
  /** It must wait for approval. */
  readonly needed: boolean
}

/** What an operation would do, and whether a person must agree first. It changes nothing. */
export async function review(
  context: JobContext,
  spec: OperationSpec,
  target: PlanTarget,
  policy: ApprovalPolicy,
): Promise<Review> {
  const level = levelOf(context, spec, policy)
  const planned = withSnapshots(context, spec, await plan(context, target, walkOptionsOf(context, spec)))
  if (appliesInput(spec)) {
    checkAdoption(context, spec, planned)
    checkAdoptData(spec, planned)
  }
  checkSinglePath(context, planned)
  const foreign = await checkTakeovers(context, planned.takeovers, true)
  const changes = planned.changes.map((change) => withForeignReason(change, foreign))
  const needed =
    !isUnattended(spec) && (foreign.length > 0 || replacesUnhealthyData(context, spec) || exceeds(level, planned))
  return { planned, foreign, changes, needed }
}

/** Plans where a plan is needed. */
export async function authorise(
  context: JobContext,
  spec: OperationSpec,
  target: PlanTarget,
  policy: ApprovalPolicy,
): Promise<Authorisation> {
  const { record } = context.state
  const level = levelOf(context, spec, policy)
  // Scaling deletes the data of the members that it drops, and spares all other by itself.
  const unplanned = { allowedLosses: level === 'Never' || spec.kind === 'scale' ? undefined : [] }
  if (!needsPlan(context, spec, level) && !policy.dryRun) return unplanned

  const reviewed = await review(context, spec, target, policy).catch((error: unknown) => {
    if (!isLeftToOperation(context, spec, policy, error)) throw error
  })
  if (!reviewed) return unplanned
  const { planned, foreign, changes, needed } = reviewed
  const approvedPlan = {
    strict: level === 'Always' || needed,
    open: planned.open,
    changes: changes.map(({ path, action }) => [path, action] as const),
  }
  const listed = needed || level === 'Destructive' || level === 'Always'
  const granted = {
    approvedPlan: listed ? approvedPlan : undefined,
    allowedLosses: unplanned.allowedLosses && planned.losses,
    takeovers: planned.takeovers,
  }
  if (!policy.dryRun && !needed) return granted

  const summary = summarisePlan(changes)
  const { id, approved } = await publish(context, spec, changes, summary)
  if (approved && !policy.dryRun) return granted
  const emptied = planned.losses
    .flatMap((key) => context.state.byKey(key) ?? [])
    .filter(({ id }) => !changes.some((change) => change.losesData && change.physicalId === id))
  const along = planned.losses
    .flatMap((key) => context.state.byKey(key) ?? [])
    .flatMap((each) => deletedAlong(context, each, undefined))
  const entries = [...new Set(changes.flatMap(({ moved }) => (moved ? formatMoveEntry(moved) : [])))]
  const remarks = [
    ...(entries.length > 0
      ? [`To keep what has only been renamed, add to spec.moved: ${entries.slice(0, NAMED).join(', ')}`]
      : []),
    ...(along.length > 0 ? [`The cloud deletes ${along.slice(0, NAMED).join(', ')} too`] : []),
    ...(emptied.length > 0 ? [`An empty object takes the place of ${nameObjects(emptied)}, which is kept`] : []),
    ...(foreign.length > 0 ? [`A stack that this cluster does not know has marked ${nameObjects(foreign)}`] : []),
    ...(record.reread ? ['This is the first operation since an upgrade found the sources to have changed'] : []),
    ...(record.takenBack ? ['This is the first operation since the stack took its objects back'] : []),
  ]
  const readiness = policy.dryRun
    ? ({ reason: 'DryRun', message: `Dry run: ${summary}` } as const)
    : ({
        reason: 'AwaitingApproval',
        message: [
          `To apply ${tally(changes)}, set heatstack.dev/approve to ${id}${lossesIn(changes)}`,
          ...remarks,
        ].join('. '),
      } as const)
  return { block: { readiness: { kind: 'needs-person', ...readiness }, yields: true } }
}

function levelOf(
  { state }: JobContext,
  { kind }: OperationSpec,
  { requireApproval = 'DataLoss' }: ApprovalPolicy,
): Level {
  if (kind === 'delete') return 'Always'
  return (state.record.takenBack || state.record.reread) && requireApproval !== 'Always'
    ? 'Destructive'
    : requireApproval
}

/**
 * A plan that only looks for data loss must not change how a refused step fails. The operation starts, may lose no data,
 * and fails at that resource, as it does in a stack without data and in Heat.
 */
function isLeftToOperation(context: JobContext, spec: OperationSpec, policy: ApprovalPolicy, error: unknown): boolean {
  const isRefusal = error instanceof Reported && error.report.category === 'Rejected'
  return isRefusal && !policy.dryRun && !alwaysNeedsPlan(context, spec, levelOf(context, spec, policy))
}

function alwaysNeedsPlan(context: JobContext, spec: OperationSpec, level: Level): boolean {
  const adopts = appliesInput(spec) && spec.adopt.length + spec.adoptData.length > 0
  if (adopts || context.state.record.found || replacesUnhealthyData(context, spec)) return true
  return level === 'Destructive' || level === 'Always'
}

function needsPlan(context: JobContext, spec: OperationSpec, level: Level): boolean {
  const { state } = context
  if (isUnattended(spec)) return false
  if (alwaysNeedsPlan(context, spec, level)) return true
  // Taking an external_id out of the template adopts the object.
  return state
    .all()
    .some(
      (each) =>
        each.ownership === 'external' || (level === 'DataLoss' && isInService(state, each) && takesData(context, each)),
    )
}

function exceeds(level: Level, { changes, losses }: PlanResult): boolean {
  if (level === 'Never') return false
  return (
    losses.length > 0 ||
    changes.some((change) => level === 'Always' || (level === 'Destructive' && isDestructive(change)))
  )
}

/** Replacing what holds data on a mark always waits, because a mark is so easily set on the wrong path. */
function replacesUnhealthyData(context: JobContext, spec: OperationSpec): boolean {
  const { state } = context
  const marked = unhealthyIn(spec).flatMap((key) => state.byKey(key) ?? [])
  const isMarked = (path: string): boolean => marked.some((each) => isWithin(path, each.path))
  return (
    marked.length > 0 && state.all().some((each) => isReady(each) && holdsData(context, each) && isMarked(each.path))
  )
}

/** What a restore overwrites, or a delete takes along. */
function withSnapshots(context: JobContext, spec: OperationSpec, planned: PlanResult): PlanResult {
  const { state } = context
  const { kind } = spec
  const snapshot = spec.kind === 'restore' ? spec.snapshot : undefined
  const deletions = (
    kind === 'delete' && context.reservations.takerOfAll === undefined ? state.record.snapshots : []
  ).flatMap(({ name, parts }) =>
    parts.map(({ path, type, token }): PlannedChange => ({
      path,
      type,
      action: 'Delete',
      physicalId: token,
      losesData: true,
      reason: `its snapshot "${name}" goes with the stack`,
    })),
  )
  const parts = kind === 'restore' ? state.record.snapshots.find(({ name }) => name === snapshot)?.parts : undefined
  const losses = [...planned.losses]
  const restorations = (parts ?? []).map((part): PlannedChange => {
    const [path, { type }] = [pathOfPart(state, part), part]
    const instance = state.at(path).at(-1)
    const reason = `its contents are overwritten from snapshot "${snapshot}"`
    if (instance && holdsData(context, instance) && isInService(state, instance)) losses.push(instance.key)
    const existing = instance && { physicalId: instance.id, losesData: true }
    return { path, type, action: 'Rebuild', irreversible: true, reason, ...existing }
  })
  return { ...planned, changes: [...planned.changes, ...restorations, ...deletions], losses }
}

function withForeignReason(change: PlannedChange, foreign: readonly Takeover[]): PlannedChange {
  const isForeign = change.action === 'Adopt' && foreign.some(({ path }) => path === change.path)
  return isForeign ? { ...change, reason: 'it has the marker of a stack that this cluster does not know' } : change
}

/** A plan keeps its id for as long as it stays the same. */
async function publish(
  context: JobContext,
  spec: OperationSpec,
  changes: readonly PlannedChange[],
  summary: string,
): Promise<StoredPlan> {
  const { state } = context
  const { plan: known } = state.record
  const subject = subjectOf(spec)
  if (known?.subject === subject && JSON.stringify(known.changes) === JSON.stringify(changes)) return known
  const plan = {
    id: `p${context.random.uuid().replaceAll('-', '').slice(0, 12)}`,
    subject,
    ofInput: appliesInput(spec),
    changes,
  }
  state.dispatch({ kind: 'plan-set', plan })
  state.addEvent('', 'PLAN_READY', `plan ${plan.id}: ${summary}`, true)
  await state.flush()
  return plan
}

function summarisePlan(changes: readonly PlannedChange[]): string {
  return tally(changes) + lossesIn(changes)
}

function tally(changes: readonly PlannedChange[]): string {
  const groups = [...Map.groupBy(changes, ({ action }) => action)]
  return groups.map(([action, { length }]) => `${length} to ${action.toLowerCase()}`).join(', ') || 'no changes'
}

function lossesIn(changes: readonly PlannedChange[]): string {
  const lost = changes.flatMap(({ path, type, physicalId: id = '', losesData }) =>
    losesData ? [{ path, type, id }] : [],
  )
  return lost.length > 0 ? `. That loses the data of ${nameObjects(lost)}` : ''
}

function nameObjects(objects: readonly Takeover[]): string {
  const more = objects.length > NAMED ? ` and ${objects.length - NAMED} more` : ''
  return (
    objects
      .slice(0, NAMED)
      .map(({ path, type, id }) => `${path} (${type} ${id})`)
      .join(', ') + more
  )
}
