import { z } from 'zod'
import { StateDamaged } from '../model/state-store.ts'
import { type Encoded, isEncoded } from '../model/term-codec.ts'

export const texts = z.array(z.string())
export const pairs = z.array(z.tuple([z.string(), z.string()]))
export const encoded = z.custom<Encoded>(isEncoded)
export const hook = z.templateLiteral([z.enum(['pre', 'post']), '-', z.enum(['create', 'update', 'delete'])])

class Mismatch extends Error {}

/** Gives the data itself, and not zod's copy, so that it is written back with the same keys in the same order. */
export function checked<T>(schema: z.ZodType<T>, data: unknown): T {
  const [issue] = schema.safeParse(data).error?.issues ?? []
  if (issue) throw new Mismatch(issue.path.slice(0, 3).join('.'))
  return data as T
}

/** Throws StateDamaged for whatever goes wrong in reading a document. A path may be secret, so only its kind is named. */
export function reading<T>(key: string, read: () => T): T {
  try {
    return read()
  } catch (error) {
    const where = error instanceof Mismatch && error.message !== '' ? ` at ${error.message}` : ''
    throw new StateDamaged(`The stored "${key.split('/', 1)[0]}" document is damaged${where}.`)
  }
}
