import { createHash } from 'node:crypto'
import { z } from 'zod'
import { dumps } from '../../../hot/value/json.ts'
import { toPlain } from '../../../hot/value/plain.ts'
import { reveal, type Term, type TermDict } from '../../../hot/value/value.ts'

const groupStateShape = z.object({
  /** Oldest first. */
  members: z.array(z.string()),
  /** How many member names have been generated. */
  named: z.number(),
  min: z.number(),
  max: z.number(),
  /** The template's size when it was last seen; 0 for none. */
  desired: z.number(),
  cooldown: z.number(),
  /** The serial of the last scale request that was carried out. */
  obeyed: z.number(),
})

const scaleRequestShape = z.object({
  serial: z.number(),
  size: z.number(),
  time: z.number(),
  /** The policy's, in seconds. */
  cooldown: z.number(),
  /** The `digest` of the group's properties at the time. */
  properties: z.string(),
})

/** What a scaling group keeps in its `data`. */
export type GroupState = z.infer<typeof groupStateShape>
/** What the latest scaling signal asked of a group, kept in its `scaled`. */
export type ScaleRequest = z.infer<typeof scaleRequestShape>

function read<T>(data: TermDict | undefined, name: string, shape: z.ZodType<T>): T | undefined {
  return shape.safeParse(toPlain(reveal(data?.get(name) ?? null))).data
}

export function groupStateIn(data: TermDict | undefined): GroupState | undefined {
  return read(data, 'roster', groupStateShape)
}

export function scaleRequestIn(scaled: TermDict | undefined): ScaleRequest | undefined {
  return read(scaled, 'order', scaleRequestShape)
}

export function digest(term: Term): string {
  return createHash('sha256')
    .update(dumps(reveal(term), { sortKeys: true }))
    .digest('hex')
}
