import { toWire } from '../../kube/json.ts'
import { isDict, isList, mask, type Term, type Value } from '../../hot/value/value.ts'
import { type Format, serialize } from '../../client/text/serialize.ts'
import { terminalWidth } from './layout.ts'
import { printLines } from './style.ts'

/** Prints the data if a format was asked for, and otherwise the lines for a person. */
export function printResult(
  format: Format | undefined,
  data: unknown,
  lines: (width: number) => readonly string[],
): void {
  if (format) process.stdout.write(serialize(data, format))
  else printLines(lines(terminalWidth()))
}

/** As status shows it. An integer that a float would round stays a bigint. */
export function masked(term: Term): unknown {
  const plain = (value: Value): unknown => {
    if (isList(value)) return value.map(plain)
    if (isDict(value)) return Object.fromEntries([...value].map(([key, item]) => [key, plain(item)]))
    return typeof value === 'bigint' && Number.isSafeInteger(Number(value)) ? Number(value) : value
  }
  return plain(mask(term))
}

export function asText(data: unknown): string {
  return typeof data === 'string' ? data : toWire(data ?? null)
}
