import type { Limits } from '../../hot/core/limits.ts'

/** A stack with more runs on the heavy worker. */
export const LIGHT_RESOURCES = 300
/** The same, for its template, environments and files together. */
export const LIGHT_INPUT_BYTES = 256 * 1024

/** Within these, no piece of a stack's work takes more than some tens of milliseconds. */
const LIGHT_LIMITS = {
  templateBytes: LIGHT_INPUT_BYTES,
  aliasNodes: 50_000,
  resources: LIGHT_RESOURCES,
  repeatItems: 2000,
  valueBytes: 1024 * 1024,
  stackBytes: 4 * 1024 * 1024,
  regexMillis: 10,
  expressionSteps: 10_000,
  totalSteps: 30_000,
} as const satisfies Partial<Limits>

/** The limits within which a stack counts as light. None is above the operator's own. */
export function lightLimits(limits: Limits): Limits {
  const lower = (name: keyof typeof LIGHT_LIMITS): number => Math.min(limits[name], LIGHT_LIMITS[name])
  return {
    ...limits,
    templateBytes: lower('templateBytes'),
    aliasNodes: lower('aliasNodes'),
    resources: lower('resources'),
    repeatItems: lower('repeatItems'),
    valueBytes: lower('valueBytes'),
    stackBytes: lower('stackBytes'),
    regexMillis: lower('regexMillis'),
    expressionSteps: lower('expressionSteps'),
    totalSteps: lower('totalSteps'),
  }
}
