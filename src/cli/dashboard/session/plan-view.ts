import type { Change } from '../../../client/plan/report.ts'
import { lineEdits, subjectOf, summary, warningsOf } from '../../../client/plan/wording.ts'
import { formatMoveEntry } from '../../../engine/model/moves.ts'

export interface PropertyChange {
  readonly property: string
  /** It is a reason for the replacement or the rebuild. */
  readonly forces: boolean
  /** Absent if the values are not known, or too long to compare. */
  readonly lines?: ReturnType<typeof lineEdits>
}

export interface ChangeView extends Omit<Change, 'properties' | 'differences' | 'moved'> {
  readonly subject: string
  readonly warnings: readonly string[]
  readonly properties: readonly PropertyChange[]
  /** The entry of `spec.moved` that would keep the resource. */
  readonly moved?: string
}

export interface PlanView {
  readonly summary: string
  /** Those that lose data come first. */
  readonly changes: readonly ChangeView[]
}

function changeView(change: Change): ChangeView {
  const { properties = [], differences, moved, ...rest } = change
  const forces = (property: string): boolean => /^Re(place|build)$/.test(change.action) && properties.includes(property)
  return {
    ...rest,
    subject: subjectOf(change),
    warnings: warningsOf(change),
    moved: moved && formatMoveEntry(moved),
    properties:
      differences?.map(({ property, before, after }) => ({
        property,
        forces: forces(property),
        lines: lineEdits(before, after),
      })) ?? properties.map((property) => ({ property, forces: forces(property) })),
  }
}

export function planView(changes: readonly Change[]): PlanView {
  const sorted = changes.toSorted((a, b) => Number(b.losesData ?? false) - Number(a.losesData ?? false))
  return { summary: summary(changes), changes: sorted.map(changeView) }
}
