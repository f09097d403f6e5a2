import { TemplateError } from '../hot/problem.ts'
import { didYouMean } from '../hot/suggest.ts'
import { courseOf } from './converge.ts'
import type { Policy } from './desire.ts'
import { Failure } from './failure.ts'
import type { Permit } from './head.ts'
import type { Compiled } from './inputs.ts'
import type { Block } from './job.ts'
import type { Opening } from './outcome.ts'
import { isWithin } from './path.ts'
import { type Forecast, forecast, isDestructive } from './plan.ts'
import type { Run } from './run.ts'
import type { Plan, PlannedChange } from './view.ts'

/** An operation that is wanted and has not begun. */
export interface Proposal {
  readonly opening: Opening
  /** Changes with what is asked for, so that an approval covers one thing only. */
  readonly subject: string
  readonly reason: string
  /** Updates the head as the operation opens. */
  accept(): void
}

/** Checks every name in the input against the cloud, before anything is created. */
export async function checkLookups<C>(run: Run<C>, { lookups, givenNames }: Compiled): Promise<void> {
  const checked = lookups.filter(({ value }) => !givenNames.has(value))
  const results = await Promise.allSettled(checked.map((lookup) => run.verify(lookup)))
  const errors = results.flatMap((result): unknown[] => (result.status === 'rejected' ? [result.reason] : []))
  const other = errors.findIndex((error) => !(error instanceof TemplateError))
  if (other >= 0) throw errors[other]
  const problems = errors.flatMap((error) => (error instanceof TemplateError ? error.problems : []))
  if (problems.length > 0) throw new TemplateError([...new Map(problems.map((p) => [JSON.stringify(p), p])).values()])
}

/** Plans where a plan is needed. Gives the reason to wait, or what the operation may do. */
export async function authorise<C>(
  run: Run<C>,
  { opening, subject }: Proposal,
  compiled: Compiled | undefined,
  policy: Policy,
): Promise<{ block?: Block; permit?: Permit }> {
  const { state } = run
  const { head } = state
  const guarded =
    policy.requireApproval !== 'Never' && !opening.automatic && opening.kind !== 'repair' && opening.kind !== 'scale'
  const endangered = marksData(run, opening.marks ?? [])
  if (!policy.dryRun && !guarded && !endangered && !opening.adopt?.length && !opening.heritage?.length) return {}

  const planned = await forecast(run, compiled?.stack, courseOf(head, opening))
  checkAdoption(run, opening, planned)
  checkHeritage(opening, planned)
  const changes = [...planned.changes, ...restorations(run, opening)]
  const strict = policy.requireApproval === 'Always'
  const needed = endangered || (guarded && changes.some((change) => strict || isDestructive(change)))
  const permit = {
    strict: strict || needed,
    open: planned.open,
    changes: changes.map(({ path, action }) => [path, action] as const),
  }
  if (!policy.dryRun && !needed) return guarded ? { permit } : {}

  const { id, approved } = await publish(run, subject, changes)
  if (approved && !policy.dryRun) return { permit }
  const situation = policy.dryRun
    ? ({ reason: 'DryRun', message: `Dry run: ${tally(changes)}` } as const)
    : ({
        reason: 'AwaitingApproval',
        message: `To apply ${tally(changes)}, set heatstack.dev/approve to ${id}`,
      } as const)
  return { block: { situation: { kind: 'needs-person', ...situation }, yields: true } }
}

/** A plan keeps its id for as long as it stays the same. */
async function publish<C>(
  { state, shop }: Run<C>,
  subject: string,
  changes: readonly PlannedChange[],
): Promise<Plan & { approved?: boolean }> {
  const { plan: known } = state.head
  if (known?.subject === subject && JSON.stringify(known.changes) === JSON.stringify(changes)) return known
  const plan = { id: `p${shop.random.uuid().replaceAll('-', '').slice(0, 12)}`, subject, changes }
  state.head.plan = plan
  state.record('', 'PLAN_READY', `plan ${plan.id}: ${tally(changes)}`, true)
  state.touchHead()
  await state.flush()
  return plan
}

function tally(changes: readonly PlannedChange[]): string {
  const groups = [...Map.groupBy(changes, ({ action }) => action)]
  return groups.map(([action, { length }]) => `${length} to ${action.toLowerCase()}`).join(', ') || 'no changes'
}

function marksData<C>(run: Run<C>, marks: readonly string[]): boolean {
  const marked = marks.flatMap((key) => run.state.byKey(key) ?? [])
  return run.state.all().some((instance) => {
    if (instance.kind !== 'object' || !instance.ready || !marked.some(({ path }) => isWithin(instance.path, path)))
      return false
    return run.objectType(instance).holdsData === true
  })
}

function restorations<C>({ state }: Run<C>, { kind, snapshot }: Opening): PlannedChange[] {
  const parts = kind === 'restore' ? state.head.snapshots.find(({ name }) => name === snapshot)?.parts : undefined
  return (parts ?? []).map(({ path, type }) => ({ path, type, action: 'Rebuild', irreversible: true }))
}

/** A misspelt path would otherwise generate a new password in place of the one in use. */
function checkHeritage({ heritage = [] }: Opening, { paths, open }: Forecast): void {
  const [stray] = heritage.find(([path]) => !paths.has(path) && !open.some((within) => isWithin(path, within))) ?? []
  if (stray === undefined) return
  const message = `spec.adopt.valuesFrom names "${stray}", but the template has no resource there.`
  throw new Failure('Template', message + didYouMean(stray, [...paths]), { hint: 'Correct its Secret.' })
}

/** A misspelt path would otherwise create a second object beside the one that was meant. */
function checkAdoption<C>({ state }: Run<C>, { adopt = [] }: Opening, { changes, open }: Forecast): void {
  const adopting = new Set(changes.filter(({ action }) => action === 'Adopt').map(({ path }) => path))
  for (const [path, id] of adopt) {
    const held = state.at(path).filter(({ ready }) => ready)
    if (
      adopting.has(path) ||
      held.some((instance) => instance.id === id) ||
      open.some((within) => isWithin(path, within))
    )
      continue
    const near = didYouMean(
      path,
      changes.map((change) => change.path).filter((other) => other !== path),
    )
    const cause =
      held.length > 0 ? 'the stack has an object there already.' : `the template has no cloud resource there.${near}`
    throw new Failure('Template', `spec.adopt names "${path}", but ${cause}`, { hint: 'Correct spec.adopt.' })
  }
}
