import { serialize } from '../../client/text/serialize.ts'
import { UserError } from '../../client/user-error.ts'
import type { Filter, ViewOptions } from '../options/view-options.ts'
import { fields, table, terminalWidth } from './layout.ts'
import { asText, printResult } from './present.ts'
import { printLines, sanitize } from './style.ts'

/** A column of a list, or a field of one object. */
export interface Column<Row> {
  /** As the `openstack` client calls it, if it has this column. */
  readonly name: string
  readonly aliases?: readonly string[]
  readonly value: (row: Row) => unknown
  /** It is printed only if `-c` names it. */
  readonly optional?: boolean
  /** For `--filter`, where more than the whole value may match. */
  readonly matches?: (row: Row, wanted: string) => boolean
}

type ColumnExtras<Row> = Pick<Column<Row>, 'optional' | 'matches'>

/** `names` are the name and then its aliases. */
export function column<Row>(
  names: string | readonly [string, ...string[]],
  value: Column<Row>['value'],
  extras: ColumnExtras<Row> = {},
): Column<Row> {
  const [name, ...aliases] = typeof names === 'string' ? [names] : names
  return { name, aliases, value, ...extras }
}

/** A column for each of these keys, under its own name. */
export function keyColumns<Row>(keys: readonly (keyof Row & string)[], extras?: ColumnExtras<Row>): Column<Row>[] {
  return keys.map((key) => column(key, (row: Row) => row[key], extras))
}

/** As in Heat, `status=FAILED` and `action=CREATE` each match one half of `CREATE_FAILED`. */
export function statusColumns<Row>(name: string, statusOf: (row: Row) => string | undefined): Column<Row>[] {
  const matches = (row: Row, wanted: string): boolean => `_${statusOf(row)}`.endsWith(`_${wanted.toUpperCase()}`)
  const action = (row: Row): string | undefined => statusOf(row)?.split('_', 1)[0]
  return [
    column([name, 'status'], statusOf, { matches }),
    column('action', action, { optional: true, matches: (row, wanted) => action(row) === wanted.toUpperCase() }),
  ]
}

const fold = (name: string): string => name.toLowerCase().replaceAll(/[\s_-]/g, '')
const cellText = (value: unknown): string => (value === undefined || value === null ? '' : asText(value))

function named<Row>(columns: readonly Column<Row>[], wanted: string): Column<Row> {
  const found = columns.find(({ name, aliases = [] }) => [name, ...aliases].some((each) => fold(each) === fold(wanted)))
  if (found) return found
  throw new UserError(`there is no column "${wanted}"; the columns are ${columns.map(({ name }) => name).join(', ')}`)
}

/** As in the `openstack` client, columns keep their own order, whatever the order of the flags. */
function chosen<Row>(columns: readonly Column<Row>[], names: readonly string[] | undefined): Column<Row>[] {
  const wanted = names && new Set(names.map((name) => named(columns, name)))
  return columns.filter((each) => wanted?.has(each) ?? !each.optional)
}

/** A row must match every column that is filtered, in one of the values that are given for it. */
export function filtered<Row>(
  rows: readonly Row[],
  columns: readonly Column<Row>[],
  filters: readonly Filter[] = [],
): Row[] {
  const groups = [...Map.groupBy(filters, ([key]) => named(columns, key))]
  return rows.filter((row) =>
    groups.every(([{ value, matches }, pairs]) =>
      pairs.some(([, wanted]) => cellText(value(row)) === wanted || matches?.(row, wanted)),
    ),
  )
}

export function choosesColumns({ format = 'table', column: names }: ViewOptions): boolean {
  return format !== 'table' || names !== undefined
}

function toRecord<Row>(columns: readonly Column<Row>[], row: Row): Record<string, unknown> {
  return Object.fromEntries(columns.map(({ name, value }) => [name, value(row) ?? null]))
}

/** A pipe gets the text as it is, and a terminal gets no escape sequences. */
function printRaw(lines: readonly string[]): void {
  printLines(process.stdout.isTTY ? lines.map(sanitize) : lines)
}

const csvLine = (cells: readonly string[]): string => cells.map((cell) => `"${cell.replaceAll('"', '""')}"`).join(',')

/** Prints the rows that `--filter` leaves. Without `-f` and `-c`, it prints them as `printResult` does. */
export function printList<Row>(
  options: ViewOptions,
  all: readonly Row[],
  columns: readonly Column<Row>[],
  lines: (rows: readonly Row[], width: number) => readonly string[],
): void {
  const rows = filtered(all, columns, options.filter)
  if (!choosesColumns(options)) return printResult(options.output, rows, (width) => lines(rows, width))
  const format = options.format ?? options.output
  const shown = chosen(columns, options.column)
  const head = shown.map(({ name }) => name)
  const cells = rows.map((row) => shown.map(({ value }) => cellText(value(row))))
  const records = (): unknown => rows.map((row) => toRecord(shown, row))
  if (format === 'json' || format === 'yaml') process.stdout.write(serialize(records(), format))
  else if (format === 'value') printRaw(cells.map((row) => row.join(' ')))
  else if (format === 'csv') printRaw([head, ...cells].map(csvLine))
  else printLines(table(head, cells, terminalWidth()))
}

function shellAssignment([name, text]: readonly [string, string]): string {
  return `${name.toLowerCase().replaceAll(/\W/g, '_')}="${text.replaceAll(/["$`\\]/g, String.raw`\$&`)}"`
}

/** Prints one object. Without `-f` and `-c`, it prints it as `printResult` does. */
export function printOne<Data>(
  options: ViewOptions,
  data: Data,
  columns: readonly Column<Data>[],
  lines: (width: number) => readonly string[],
): void {
  if (!choosesColumns(options)) return printResult(options.output, data, lines)
  const format = options.format ?? options.output
  const shown = chosen(columns, options.column)
  const cells = shown.map(({ name, value }) => [name, cellText(value(data))] as const)
  if (format === 'json' || format === 'yaml') process.stdout.write(serialize(toRecord(shown, data), format))
  else if (format === 'value') printRaw(cells.map(([, text]) => text))
  else if (format === 'shell') printRaw(cells.map(shellAssignment))
  else printLines(fields(cells, terminalWidth()))
}
