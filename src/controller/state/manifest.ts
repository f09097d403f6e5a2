import { z } from 'zod'
import type { DataObject } from '../kube/objects.ts'

const MANIFEST_KEY = 'manifest.json'

const manifestSchema = z.object({
  format: z.number(),
  /** Of the head Secret. Kubernetes gives a restored copy another. */
  uid: z.string(),
  /** A Secret beyond this count was made by a write that never finished, and holds nothing. */
  shards: z.int().max(10_000),
  /** The Secrets are being removed. */
  destroyed: z.boolean().optional(),
})

/** What the head Secret says about the whole state. */
export type Manifest = Readonly<z.output<typeof manifestSchema>>

/** Undefined until the first write. */
export function readManifest(head: DataObject): Manifest | undefined {
  const stored = head.data?.[MANIFEST_KEY]
  return stored ? manifestSchema.parse(JSON.parse(Buffer.from(stored, 'base64').toString())) : undefined
}

export function manifestData(manifest: Manifest): Record<string, string> {
  return { [MANIFEST_KEY]: Buffer.from(JSON.stringify(manifest)).toString('base64') }
}
