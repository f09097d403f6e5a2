import { validateOffline } from '../../engine/validate/offline.ts'
import type { Validated } from '../../engine/validate/validate.ts'
import type { StackInput } from '../../hot/core/definition.ts'
import { DEFAULT_LIMITS } from '../../hot/core/limits.ts'
import { catalogue } from '../../resources/catalogue.ts'

/** The operator's own validation, short of what needs a cloud. Throws TemplateError. */
export function validateLocalInput(input: StackInput): Validated {
  return validateOffline(input, { catalogue, limits: DEFAULT_LIMITS }, Date.now())
}
