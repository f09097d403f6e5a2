import { z } from 'zod'
import type { DataObject } from '../kube/objects.ts'

const MANIFEST_KEY = 'manifest.json'
export const MOST_SEGMENTS = 10_000

const departureSchema = z.object({
  /** Random. The copy has it as `movedFrom.uid`. */
  id: z.string(),
  /** The uid of the namespace that it goes to, which also tells clusters apart. */
  namespaceUid: z.string(),
  /** That namespace and its cluster, for messages. */
  destination: z.string(),
  /** The input that the stack had when it left. */
  revision: z.string().optional(),
})

/** Says of read-only state that it has left for another namespace or cluster. A claim removes it. */
export type Departure = Readonly<z.output<typeof departureSchema>>

const manifestSchema = z.object({
  format: z.number(),
  /** Of the first Secret. Kubernetes gives a restored copy another. */
  uid: z.string(),
  /** The number of segments. A Secret beyond this count was made by a write that never finished, and holds nothing. */
  shards: z.int().max(MOST_SEGMENTS),
  /** The Secrets are being removed. */
  destroyed: z.boolean().optional(),
  /** A move is still filling the Secrets, so they hold no state yet. */
  partial: z.boolean().optional(),
  /** The stack name that a move began to give this state. */
  movingTo: z.string().optional(),
  /** The stack name, and the uid of the first Secret, that a move copied this state from. */
  movedFrom: z.object({ name: z.string(), uid: z.string().optional() }).optional(),
  departure: departureSchema.optional(),
})

/** What the first Secret says about the whole state. */
export type Manifest = Readonly<z.output<typeof manifestSchema>>

export type MoveFields = Pick<Manifest, 'partial' | 'movingTo' | 'movedFrom' | 'departure'>

/** Undefined until the first write. */
export function readManifest(first: DataObject): Manifest | undefined {
  const stored = first.data?.[MANIFEST_KEY]
  return stored ? manifestSchema.parse(JSON.parse(Buffer.from(stored, 'base64').toString())) : undefined
}

export function manifestData(manifest: Manifest): Record<string, string> {
  return { [MANIFEST_KEY]: Buffer.from(JSON.stringify(manifest)).toString('base64') }
}
