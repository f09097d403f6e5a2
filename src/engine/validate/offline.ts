import { checkExpiries } from '../../hot/constraints/expiry.ts'
import type { StackInput } from '../../hot/core/definition.ts'
import { type Problem, TemplateError } from '../../hot/core/template-error.ts'
import { UNKNOWN } from '../../hot/value/value.ts'
import { type Validated, validateStack } from './validate.ts'
import type { ValidatorOptions } from './validator.ts'

const NO_STACK = { name: UNKNOWN, id: UNKNOWN, projectId: UNKNOWN, region: UNKNOWN } as const

function isInResourceValue({ place }: Problem): boolean {
  return /^resources\..+\.(properties|external_id|metadata|(deletion|update)_?policy)\b/i.test(place?.path ?? '')
}

/**
 * Validation without a cloud or parameter values. Many templates have a placeholder for a default, such as an empty
 * address, and are sound once that parameter is given: such faults are warnings here. Throws TemplateError.
 */
export function validateOffline<C>(input: StackInput, options: ValidatorOptions<C>, now: number): Validated {
  const attempt = (openDefaults: boolean): Validated | TemplateError => {
    try {
      const offline = { ...options, missingParameters: 'unknown', openDefaults } as const
      const validated = validateStack(input, NO_STACK, offline)
      checkExpiries(validated.expiries, now)
      return validated
    } catch (error) {
      if (error instanceof TemplateError) return error
      throw error
    }
  }
  const asWritten = attempt(false)
  if (!(asWritten instanceof TemplateError)) return asWritten
  const open = asWritten.problems.every(isInResourceValue) ? attempt(true) : asWritten
  if (open instanceof TemplateError) throw asWritten
  const faults = asWritten.problems.map((fault) => ({
    ...fault,
    message: `${fault.message} (with the parameters' defaults, so a stack must give other values)`,
  }))
  return { ...open, warnings: [...faults, ...open.warnings] }
}
