import type { Drift } from '../../client/inspect/drift.ts'
import { fields, table } from './layout.ts'
import { asText } from './present.ts'
import { colorize } from './style.ts'

export function fieldLines(data: object, width: number, indent = ''): string[] {
  const texts = Object.entries(data).map(([key, value]) => [key, value === undefined ? value : asText(value)] as const)
  return fields(texts, width, indent)
}

/** A title and its fields, or nothing if there are none. */
export function section(title: string, data: object | undefined, width: number): string[] {
  const lines = fieldLines(data ?? {}, width, '  ')
  return lines.length > 0 ? ['', colorize('bold', title), ...lines] : []
}

export function driftTable(drift: readonly Drift[], width: number): string[] {
  const rows = drift.flatMap(({ path, kind, properties, values, reason }) => [
    ...(values && reason === undefined ? [] : [[path, kind, values ? '' : properties?.join(', '), '', reason]]),
    ...(values ?? []).map(({ property, wanted, actual }) => [path, kind, property, wanted, actual]),
  ])
  return table(['RESOURCE', 'DRIFT', 'PROPERTY', 'WANTED', 'ACTUAL'], rows, width)
}

export function driftSection(drift: readonly Drift[], width: number): string[] {
  if (drift.length === 0) return []
  return ['', colorize('bold', 'Drift'), ...driftTable(drift, width - 2).map((line) => `  ${line}`)]
}
