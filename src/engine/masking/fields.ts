import type { TextKind } from './masker.ts'

/**
 * By a field's name. `shown` is for words and ids that the operator makes up, and
 * for what the HeatStack itself says. Any other field is a message, so one that is added later is masked.
 */
const FIELDS = new Map<string, TextKind | 'shown'>([
  ['path', 'path'],
  ['from', 'path'],
  ['to', 'path'],
  ['type', 'type'],
  ['id', 'id'],
  ['physicalId', 'id'],
  ['requestId', 'id'],
  ['file', 'id'],
  ['action', 'shown'],
  ['category', 'shown'],
  ['cloud', 'shown'],
  ['detail', 'shown'],
  ['handledSignals', 'shown'],
  ['hook', 'shown'],
  ['kind', 'shown'],
  ['result', 'shown'],
  ['revision', 'shown'],
  ['stackId', 'shown'],
  ['stackStatus', 'shown'],
  ['status', 'shown'],
])

/** By parent, a field that is shown there although its name means something else elsewhere. */
const SHOWN_WITHIN = new Map([
  ['plan', 'id'],
  ['readiness', 'reason'],
  ['requests', 'value'],
  ['snapshots', 'name'],
])

/** Their keys are names that the root template or the API spells out. */
const NAMED_MAPS = new Set(['requests', 'outputErrors'])

export type MaskText = (kind: TextKind, text: string) => string

function maskItems(items: readonly unknown[], mask: MaskText, field: string, kind: TextKind): readonly unknown[] {
  const masked = items.map((item) => maskField(item, mask, field, kind))
  return masked.every((item, index) => item === items[index]) ? items : masked
}

function maskRecord(record: Readonly<Record<string, unknown>>, mask: MaskText, parent: string): object {
  let copy: Record<string, unknown> | undefined
  for (const field in record) {
    const value = record[field]
    if (!value) continue
    const kind = SHOWN_WITHIN.get(parent) === field ? 'shown' : FIELDS.get(field)
    const masked = kind === 'shown' ? value : maskField(value, mask, field, kind ?? 'message')
    if (masked !== value) (copy ??= { ...record })[field] = masked
  }
  return copy ?? record
}

function maskField(value: unknown, mask: MaskText, field: string, kind: TextKind): unknown {
  if (typeof value === 'string') return mask(kind, value)
  if (typeof value !== 'object' || value === null) return value
  if (Array.isArray(value)) return maskItems(value, mask, field, kind)
  if (value instanceof Set) return new Set(maskItems([...value], mask, field, kind))
  if (!(value instanceof Map)) return maskRecord(value as Record<string, unknown>, mask, field)
  const keys = NAMED_MAPS.has(field) ? [...value.keys()] : maskItems([...value.keys()], mask, field, kind)
  const items = maskItems([...value.values()], mask, field, kind)
  return new Map(keys.map((key, index) => [key, items[index]]))
}

/** Plain data with every string in it masked, at any depth. What has no secret is not copied. */
export function maskFields<T>(data: T, mask: MaskText): T {
  return maskField(data, mask, '', 'message') as T
}
