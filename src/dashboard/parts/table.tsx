import type { ComponentChildren, VNode } from 'preact'
import { useRef } from 'preact/hooks'
import { useViewport } from './viewport.ts'

/** As in the style sheet. */
const ROW_HEIGHT = 40
/** Rows beyond the edge, so that the Tab key finds the next link. */
const SPARE_ROWS = 10

export interface Column<Row> {
  readonly title: string
  readonly width?: string
  /** It is left out on a narrow window. */
  readonly optional?: boolean
  cell(row: Row): ComponentChildren
}

interface TableProps<Row> {
  readonly label: string
  readonly columns: readonly Column<Row>[]
  readonly rows: readonly Row[]
  readonly keyOf: (row: Row) => string
  readonly selected?: string
}

/** Draws only the rows that are in view. */
export function Table<Row>({ label, columns: all, rows, keyOf, selected }: TableProps<Row>): VNode {
  const scroller = useRef<HTMLDivElement>(null)
  const { y, width } = useViewport(scroller)
  const columns = all.filter(({ optional }) => !optional || width >= 760)
  const count = Math.ceil(innerHeight / ROW_HEIGHT) + 2 * SPARE_ROWS
  const first = Math.max(0, Math.min(Math.floor(y / ROW_HEIGHT) - SPARE_ROWS, rows.length - count))
  const shown = rows.slice(first, first + count)
  const spacer = (size: number): VNode | null =>
    size > 0 ? <tr aria-hidden="true" style={{ height: size * ROW_HEIGHT }} /> : null
  return (
    <div class="card rows" ref={scroller} role="region" aria-label={label} tabIndex={0}>
      <table aria-rowcount={rows.length + 1}>
        <thead>
          <tr aria-rowindex={1}>
            {columns.map((column) => (
              <th scope="col" style={{ width: column.width }}>
                {column.title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {spacer(first)}
          {shown.map((row, index) => (
            <tr
              key={keyOf(row)}
              aria-rowindex={first + index + 2}
              class={keyOf(row) === selected ? 'selected' : undefined}
            >
              {columns.map((column) => (
                <td>{column.cell(row)}</td>
              ))}
            </tr>
          ))}
          {spacer(rows.length - first - shown.length)}
        </tbody>
      </table>
    </div>
  )
}
