import { z } from 'zod'
import { REQUESTS } from '../../engine/model/desired-state.ts'
import { parseJson } from '../../kube/json.ts'
import type { Metadata } from '../../kube/objects.ts'
import { NOTES_ANNOTATION } from './names.ts'

const notesSchema = z.object({
  owner: z.string(),
  description: z.string(),
  timeoutMinutes: z.number().optional(),
  adopted: z.boolean().optional(),
  updatedAt: z.number().optional(),
  /** The last that changes the stack's status. `request` is the annotation that carries it, if one does. */
  command: z.object({
    action: z.string(),
    time: z.number(),
    request: z.enum(REQUESTS).optional(),
    /** How it ended, noted before a snapshot is deleted, which the engine shows as an operation and Heat does not. */
    outcome: z.object({ status: z.string(), reason: z.string() }).optional(),
  }),
})

/** What the API keeps on a HeatStack beside its spec. Nothing in it is secret. */
export type Notes = z.output<typeof notesSchema>
export type Command = Notes['command']

export function notesOf({ annotations }: Metadata): Notes | undefined {
  return notesSchema.safeParse(parseJson(annotations?.[NOTES_ANNOTATION] ?? '')).data
}
