import { validateStack } from '../../engine/validate.ts'
import type { StackInput } from '../../hot/definition.ts'
import { checkExpiries } from '../../hot/expiry.ts'
import { DEFAULT_LIMITS } from '../../hot/limits.ts'
import type { Problem } from '../../hot/problem.ts'
import { UNKNOWN } from '../../hot/value.ts'
import { catalogue } from '../../resources/catalogue.ts'

/** The operator's own validation, short of what needs a cloud. Gives the warnings; throws TemplateError. */
export function check(input: StackInput): readonly Problem[] {
  const identity = { name: UNKNOWN, id: UNKNOWN, projectId: UNKNOWN, region: UNKNOWN } as const
  const options = { catalogue, limits: DEFAULT_LIMITS, missingParameters: 'unknown' } as const
  const { expiries, warnings } = validateStack(input, identity, options)
  checkExpiries(expiries, Date.now())
  return warnings
}
