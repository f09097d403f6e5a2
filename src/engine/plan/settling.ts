import type { JobContext } from '../context/job-context.ts'
import { walkOptionsOf } from '../graph/walk-options.ts'
import type { JobBlock } from '../machine/action.ts'
import type { InputSpec } from '../machine/operation.ts'
import { Reported } from '../model/failure-report.ts'
import { isDestructive, plan, type PlanTarget } from './plan.ts'

/** Holds back an update that destroys something while its input may still be only part of a commit. */
export async function waitToSettle(
  context: JobContext,
  spec: InputSpec,
  target: PlanTarget,
  settlesAt = 0,
): Promise<JobBlock | undefined> {
  const { state, clock } = context
  if (settlesAt <= clock.now() || state.record.applied === undefined || state.record.plan?.approved) return undefined
  const planned = await plan(context, target, walkOptionsOf(context, spec)).catch((error: unknown) => {
    // The operation reports that. What it would destroy before it gets there is not known.
    if (!(error instanceof Reported)) throw error
  })
  const left = settlesAt - clock.now()
  if (left <= 0 || planned?.changes.some(isDestructive) === false) return undefined
  const message = 'The update deletes or replaces resources, so it waits briefly for the rest of the commit'
  return { readiness: { kind: 'working', reason: 'Progressing', message }, retry: [left, left], yields: true }
}
