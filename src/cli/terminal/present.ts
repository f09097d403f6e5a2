import { toWire } from '../../kube/json.ts'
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

export function asText(data: unknown): string {
  return typeof data === 'string' ? data : toWire(data ?? null)
}

/** Prints Kubernetes objects in a form that `kubectl apply -f -` takes. */
export function printObjects(objects: readonly object[], format: Format): void {
  const list = objects.length === 1 ? objects : [{ apiVersion: 'v1', kind: 'List', items: objects }]
  process.stdout.write((format === 'json' ? list : objects).map((object) => serialize(object, format)).join('---\n'))
}
