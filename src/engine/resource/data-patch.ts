import type { TermDict } from '../../hot/value/value.ts'
import type { DataPatch } from './context.ts'

export function merged(data: TermDict | undefined, patch: DataPatch): TermDict {
  const result = new Map(data)
  for (const [name, value] of Object.entries(patch)) {
    if (value === undefined) result.delete(name)
    else result.set(name, value)
  }
  return result
}
