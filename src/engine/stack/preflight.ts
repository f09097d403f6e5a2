import { TemplateError } from '../../hot/core/template-error.ts'
import type { JobContext } from '../context/job-context.ts'
import type { JobBlock } from '../machine/action.ts'
import type { InputSpec } from '../machine/operation.ts'
import { checkForLostState } from '../plan/lost-state.ts'
import type { Validated } from '../validate/validate.ts'

/**
 * The checks against the cloud before a create or an update is planned. The operator and a dry run both call this. Throws
 * TemplateError, or gives the reason to wait.
 */
export async function preflight(
  context: JobContext,
  spec: InputSpec,
  validated: Validated,
): Promise<JobBlock | undefined> {
  await checkLookups(context, validated)
  return checkForLostState(context, spec, validated)
}

/** Checks every name in the input against the cloud, before anything is created. */
export async function checkLookups(context: JobContext, { lookups, givenNames }: Validated): Promise<void> {
  const { catalogue } = context
  const isGiven = (kind: string, name: string): boolean =>
    [...(givenNames.get(name) ?? [])].some((type) => catalogue.serves?.(type, kind))
  const checked = lookups.filter(({ kind, value }) => !isGiven(kind, value))
  const results = await Promise.allSettled(checked.map((lookup) => context.lookups.verify(lookup)))
  const errors = results.flatMap((result): unknown[] => (result.status === 'rejected' ? [result.reason] : []))
  const other = errors.findIndex((error) => !(error instanceof TemplateError))
  if (other >= 0) throw errors[other]
  const problems = errors.flatMap((error) => (error instanceof TemplateError ? error.problems : []))
  if (problems.length > 0) throw new TemplateError([...new Map(problems.map((p) => [JSON.stringify(p), p])).values()])
}
