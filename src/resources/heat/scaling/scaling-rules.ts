export type AdjustmentKind = 'change' | 'exact' | 'percent'

export interface Adjustment {
  readonly kind: AdjustmentKind
  readonly amount: number
  /** The fewest members that a percentage adds or removes. */
  readonly leastStep?: number
}

export interface Bounds {
  readonly min: number
  readonly max: number
}

export function within({ min, max }: Bounds, size: number): number {
  return Math.min(max, Math.max(min, size))
}

/** As in Heat: rounded towards zero, but never to it. */
function percentStep(size: number, { amount, leastStep = 0 }: Adjustment): number {
  const exact = (size * amount) / 100
  const step = exact === 0 ? 0 : Math.sign(exact) * Math.max(1, Math.floor(Math.abs(exact)))
  // Heat takes a step of 0 for a step down, which leaves an empty group empty for good.
  return Math.abs(step) < leastStep ? Math.sign(amount) * leastStep : step
}

export function adjusted(size: number, adjustment: Adjustment, bounds: Bounds): number {
  const { kind, amount } = adjustment
  if (kind === 'exact') return within(bounds, amount)
  return within(bounds, size + (kind === 'change' ? amount : percentStep(size, adjustment)))
}
