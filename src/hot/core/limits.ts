/** What one stack's input may cost. */
export interface Limits {
  /** Of one template, environment or file. */
  readonly templateBytes: number
  /** Nodes in one document once its YAML aliases are expanded. */
  readonly aliasNodes: number
  readonly nestingDepth: number
  /** In a stack, nested ones included. */
  readonly resources: number
  /** Items that one `repeat` may produce. */
  readonly repeatItems: number
  /** Approximate size of one function's result, and of all outputs together. */
  readonly valueBytes: number
  /** Approximate memory of a stack's resources and their values, in which a long text counts once. */
  readonly stackBytes: number
  /** What a stack's stored state unpacks to. One document may have half of it. */
  readonly stateBytes: number
  /** Time in one regular expression match. */
  readonly regexMillis: number
  /** Work in one expression, such as a resource's properties or an output. */
  readonly expressionSteps: number
  /** Work in one validation, or in one expression with the nested outputs that it reads. */
  readonly totalSteps: number
  readonly yaqlIterators: number
  readonly yaqlMemory: number
}

export const DEFAULT_LIMITS: Limits = {
  templateBytes: 4 * 1024 * 1024,
  aliasNodes: 1_000_000,
  nestingDepth: 16,
  resources: 30_000,
  repeatItems: 100_000,
  valueBytes: 16 * 1024 * 1024,
  stackBytes: 64 * 1024 * 1024,
  stateBytes: 160 * 1024 * 1024,
  regexMillis: 200,
  expressionSteps: 1_500_000,
  totalSteps: 2_500_000,
  yaqlIterators: 200,
  yaqlMemory: 10_000,
}

/** For the end of a message: the limit's name and the flag that sets it. */
export function nameLimit(name: keyof Limits): string {
  const flag = `--max-${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`
  return `(${name}, which the operator's ${flag} sets)`
}

/** For a message: the limit's value, its name and the flag that sets it. */
export function describeLimit(limits: Limits, name: 'valueBytes' | 'stackBytes' | 'stateBytes'): string {
  return `the limit of ${limits[name]} bytes ${nameLimit(name)}`
}
