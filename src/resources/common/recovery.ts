import { SeveralCandidates } from '../../engine/model/recovery.ts'
import type { HookContext } from './hook-context.ts'

const RANDOM_PART = /(?<=-)[\da-f]{12}(?=-|$)/g

/**
 * Whether `found` is the name `wanted`. If that is the resource's default name, or the end of it, the random parts of
 * the two may differ, as they do for a stack that has lost its state.
 */
export function isSameName(
  { physicalName }: Pick<HookContext, 'physicalName'>,
  wanted: string,
  found: string,
): boolean {
  if (wanted === '' || !physicalName.endsWith(wanted)) return found === wanted
  const pattern = physicalName.replace(RANDOM_PART, '\0'.repeat(12)).slice(-wanted.length)
  const fits = (unit: string, i: number): boolean =>
    unit === '\0' ? /[\da-f]/.test(found[i] ?? '') : unit === found[i]
  return found.length === pattern.length && pattern.split('').every(fits)
}

/** Whether a name ends as a default name does. */
export function hasDefaultForm(name: string): boolean {
  return /-[\da-f]{12}$/.test(name)
}

/** The one object that a resource may have made. A guess among several could later delete someone else's. */
export function onlyCandidate(noun: string, ids: readonly string[]): string | undefined {
  if (ids.length < 2) return ids[0]
  throw new SeveralCandidates(noun, ids)
}
