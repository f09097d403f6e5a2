import { rethrowIfInterrupted } from '../context/interruptions.ts'
import type { JobContext } from '../context/job-context.ts'
import { describeFound, describeLostValues, findByIdentity, FoundObjects } from '../graph/found-objects.ts'
import { walkOptionsOf } from '../graph/walk-options.ts'
import type { JobBlock } from '../machine/action.ts'
import type { InputSpec } from '../machine/operation.ts'
import type { FoundObject } from '../machine/stack-record.ts'
import type { Validated } from '../validate/validate.ts'
import { plan } from './plan.ts'
import { findUnlisted } from './unlisted-objects.ts'

/**
 * Before a stack's first create: holds it if the cloud has objects with its identity, until a person has chosen. During a
 * claim, also one of a backup that may lack the newest objects: notes what there is to take back.
 */
export async function checkForLostState(
  context: JobContext,
  spec: InputSpec,
  compiled: Validated,
): Promise<JobBlock | undefined> {
  const { state } = context
  const { recovery } = state.record
  const searches = spec.kind === 'create' ? recovery !== 'start-over' : recovery === 'claim'
  if (!searches || !context.connection) return undefined
  const named = new Set(spec.adopt.map(([, id]) => id))
  const isUnknown = ({ id }: FoundObject): boolean => !named.has(id) && state.withId(id).length === 0
  const listed = (await findByIdentity(context, compiled.objectTypes)).filter(isUnknown)
  const unlisted = listed.length > 0 ? undefined : await findUnlisted(context, spec, compiled)
  const found = unlisted?.objects.filter(isUnknown) ?? listed
  const now =
    found.length > 0 ? { objects: found, lostValues: await lostValues(context, spec, compiled, found) } : undefined
  state.dispatch({ kind: 'objects-searched', found: now })
  const { record } = state
  if (!record.found || record.recovery === 'claim') return undefined

  const lost = record.found.lostValues.length > 0 ? ` (${describeLostValues(record.found.lostValues)})` : ''
  const uid = record.owner ?? 'UID'
  const made = unlisted?.certain === false ? 'may have made' : 'made'
  const message =
    `This stack has no state, but the cloud has objects that a stack of this name ${made}: ${describeFound(found)}. ` +
    `Nothing is created. To take them back${lost}, annotate it heatstack.dev/claim=${uid}. ` +
    `To leave them and build anew, annotate it heatstack.dev/start-over=${uid}`
  return { readiness: { kind: 'stalled', reason: 'StateLost', message }, retry: [30_000, 600_000] }
}

async function lostValues(
  context: JobContext,
  spec: InputSpec,
  { stack }: Validated,
  found: readonly FoundObject[],
): Promise<readonly string[]> {
  try {
    const recovery = new FoundObjects(context.digest, found)
    return (await plan(context, { stack }, { ...walkOptionsOf(context, spec), recovery })).generated
  } catch (error) {
    // The claim itself reports what is in its way.
    rethrowIfInterrupted(error, context.signals.signal)
    return []
  }
}
