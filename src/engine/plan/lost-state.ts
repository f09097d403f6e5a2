import { courseOf } from '../operations/converge.ts'
import type { FoundObject } from '../state/stack-record.ts'
import type { Compiled } from '../stack/revisions.ts'
import type { Block } from '../stack/job.ts'
import type { Opening } from '../stack/transitions.ts'
import { forecast } from './plan.ts'
import { describeFound, describeLostValues, findByIdentity, Recovery } from '../graph/recovery.ts'
import { isPassing, type Run } from '../context/job-context.ts'

/**
 * Before a stack's first create: holds it if the cloud has objects with its identity, until a person has chosen. During a
 * claim, also one of a backup that may lack the newest objects: notes what there is to take back.
 */
export async function requireNoTwin<C>(run: Run<C>, opening: Opening, compiled: Compiled): Promise<Block | undefined> {
  const { state } = run
  const { head } = state
  const searches =
    opening.kind === 'create' ? head.recovery !== 'start-over' : opening.kind === 'update' && head.recovery === 'claim'
  if (!searches || !run.hasCloud) return undefined
  const named = new Set(opening.adopt?.map(([, id]) => id))
  const found = (await findByIdentity(run, compiled.objectTypes)).filter(
    ({ id }) => !named.has(id) && state.withId(id).length === 0,
  )
  const now =
    found.length > 0 ? { objects: found, lostValues: await lostValues(run, opening, compiled, found) } : undefined
  if (JSON.stringify(head.found) !== JSON.stringify(now)) state.touchHead()
  head.found = now
  if (!now && head.serial > 0) head.recovery = undefined
  if (!head.found || head.recovery === 'claim') return undefined

  const lost = head.found.lostValues.length > 0 ? ` (${describeLostValues(head.found.lostValues)})` : ''
  const uid = head.owner ?? 'UID'
  const message =
    `This stack has no state, but the cloud has objects that a stack of this name made: ${describeFound(found)}. ` +
    `Nothing is created. To take them back${lost}, annotate it heatstack.dev/claim=${uid}. ` +
    `To leave them and build anew, annotate it heatstack.dev/start-over=${uid}`
  return { situation: { kind: 'holding', reason: 'StateLost', message }, retry: [30_000, 600_000] }
}

async function lostValues<C>(
  run: Run<C>,
  opening: Opening,
  { stack }: Compiled,
  found: readonly FoundObject[],
): Promise<readonly string[]> {
  try {
    const recovery = new Recovery(run.shop.digest, found)
    return (await forecast(run, stack, { ...courseOf(run.shop, opening), recovery })).generated
  } catch (error) {
    // The claim itself reports what is in its way.
    if (isPassing(error) || run.signals.signal.aborted) throw error
    return []
  }
}
