export type AdjustmentKind = 'change' | 'exact' | 'percent'

export interface Adjustment {
  readonly kind: AdjustmentKind
  readonly amount: number
  /** The fewest members that a percentage adds or removes. */
  readonly minStep?: number
}

export interface SizeBounds {
  readonly min: number
  readonly max: number
}

export function clamp({ min, max }: SizeBounds, size: number): number {
  return Math.min(max, Math.max(min, size))
}

/** As in Heat: rounded towards zero, but never to it. */
function percentStep(size: number, { amount, minStep = 0 }: Adjustment): number {
  const exact = (size * amount) / 100
  const step = exact === 0 ? 0 : Math.sign(exact) * Math.max(1, Math.floor(Math.abs(exact)))
  // Heat takes a step of 0 for a step down, which leaves an empty group empty for good.
  return Math.abs(step) < minStep ? Math.sign(amount) * minStep : step
}

export function adjustedSize(size: number, adjustment: Adjustment, bounds: SizeBounds): number {
  const { kind, amount } = adjustment
  if (kind === 'exact') return clamp(bounds, amount)
  return clamp(bounds, size + (kind === 'change' ? amount : percentStep(size, adjustment)))
}
