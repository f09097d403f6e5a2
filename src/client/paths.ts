import type { ResourceRow } from '../engine/model/stack-status.ts'
import { didYouMean } from '../hot/core/suggest.ts'
import { UserError } from './user-error.ts'

interface HasPath {
  readonly path: string
}

let collator: Intl.Collator | undefined

/** A nested stack comes just before its members, and member 2 before member 10. */
export function byPath(a: HasPath, b: HasPath): number {
  collator ??= new Intl.Collator('en', { numeric: true })
  const [ours, theirs] = [a.path.split('/'), b.path.split('/')]
  const at = ours.findIndex((step, index) => step !== theirs[index])
  const [x, y] = [ours[at], theirs[at]]
  if (x === undefined || y === undefined) return ours.length - theirs.length
  return collator.compare(x, y) || (x < y ? -1 : 1)
}

export function depthOf(path: string): number {
  return path.split('/').length - 1
}

export function parentOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf('/')))
}

/** The path and those of the stacks around it, outermost first. */
export function ancestorsAndSelf(path: string): string[] {
  return path.split('/').map((_, index, steps) => steps.slice(0, index + 1).join('/'))
}

/** The failed resources, without the nested stacks that failed only because a member did. */
export function failedLeaves(resources: readonly ResourceRow[]): ResourceRow[] {
  const failed = resources.filter(({ status }) => status.endsWith('_FAILED'))
  const ancestors = new Set(failed.flatMap(({ path }) => ancestorsAndSelf(path).slice(0, -1)))
  return failed.filter(({ path }) => !ancestors.has(path))
}

export function resourceAt(resources: readonly ResourceRow[], path: string): ResourceRow {
  const row = resources.find((each) => each.path === path)
  if (row) return row
  const paths = resources.map((each) => each.path)
  const nested = paths.find((each) => each.endsWith(`/${path}`))
  throw new UserError(
    `there is no resource "${path}".${nested ? ` Did you mean "${nested}"?` : didYouMean(path, paths)}`,
  )
}

/** For `spec.adopt` and its values, in an order that is easy to read. */
export function sortedByPath<T>(entries: Iterable<readonly [string, T]>): Record<string, T> {
  return Object.fromEntries([...entries].toSorted(([a], [b]) => a.localeCompare(b, 'en', { numeric: true })))
}
