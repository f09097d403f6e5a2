import { randomUUID } from 'node:crypto'
import { z } from 'zod'

const PROTO = '__proto__'
const DISGUISE = `${PROTO} ${randomUUID()}`

function renamed<T>(record: Readonly<Record<string, T>>, from: string, to: string): Record<string, T> {
  if (!Object.hasOwn(record, from)) return record
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key === from ? to : key, value]))
}

/** A map with the user's own keys. zod alone drops the key `__proto__` without a word. */
export function dictionary<T extends z.ZodType>(
  value: T,
): z.ZodType<Record<string, z.output<T>>, Record<string, z.input<T>>> {
  const record = z.record(z.string(), value).overwrite((parsed) => renamed(parsed, DISGUISE, PROTO))
  return z.preprocess((given: Record<string, z.input<T>>) => given && renamed(given, PROTO, DISGUISE), record)
}
