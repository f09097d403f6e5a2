import { type StaticGraph, staticGraphFrom, type Validated, validateOffline } from '../../engine/index.ts'
import type { StackInput } from '../../hot/core/definition.ts'
import { DEFAULT_LIMITS } from '../../hot/core/limits.ts'
import { catalogue } from '../../resources/catalogue.ts'

/** The operator's own validation, without the checks that need a cloud. Throws TemplateError. */
export function validateLocalInput(input: StackInput): Validated {
  return validateOffline(input, { catalogue, limits: DEFAULT_LIMITS }, Date.now())
}

/** Throws TemplateError. */
export function localStaticGraph(input: StackInput): StaticGraph {
  return staticGraphFrom(validateLocalInput(input))
}
