import type { z } from 'zod'
import type { ResourceData } from '../../engine/resource/resource-type.ts'
import { toPlain } from '../../hot/value/plain.ts'
import { reveal } from '../../hot/value/value.ts'

/** One of a resource's notes in state, or undefined if it was never saved. */
export function note<T>(known: Pick<ResourceData, 'data'>, name: string, shape: z.ZodType<T>): T | undefined {
  const term = known.data.get(name)
  return term === undefined ? undefined : shape.parse(toPlain(reveal(term)))
}
