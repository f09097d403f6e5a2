import { TemplateError } from '../../hot/core/template-error.ts'
import { formatMoveEntry, isSameEntry, type MoveEntry } from '../model/moves.ts'

function isPath(text: string): boolean {
  return text.split('/').every((name) => name.trim() !== '')
}

function problemOf(entry: MoveEntry, earlier: readonly MoveEntry[], ownName: string): string | undefined {
  const { stack, from, to } = entry
  if ((from === undefined) !== (to === undefined) || (stack ?? from) === undefined)
    return 'needs both from and to, or stack alone'
  if (stack === ownName) return 'names this stack itself. Leave stack out for a move within it'
  if (![from, to].every((path) => path === undefined || isPath(path))) return 'has an empty name in a path'
  if (stack === undefined && from === to) return 'moves a resource to where it is'
  const rival = earlier.find(
    (other) =>
      !isSameEntry(other, entry) &&
      ((other.stack === stack && other.from === from) || (to !== undefined && other.to === to)),
  )
  return rival && `contradicts ${formatMoveEntry(rival)}`
}

/** The checks of `spec.moved` that need no state. Throws TemplateError. */
export function checkMoveEntries(entries: readonly MoveEntry[], ownName: string): void {
  const problems = entries.flatMap((entry, index) => {
    const problem = problemOf(entry, entries.slice(0, index), ownName)
    return problem === undefined ? [] : { message: `spec.moved: ${formatMoveEntry(entry)} ${problem}` }
  })
  if (problems.length > 0) throw new TemplateError(problems)
}
