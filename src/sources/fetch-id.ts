import { z } from 'zod'
import type { StackInput } from '../hot/core/definition.ts'
import type { Metadata } from '../kube/objects.ts'

const lookupsSchema = z.object({
  /** Its place in `spec.filesFrom`. */
  index: z.number(),
  digest: z.string(),
  found: z.array(z.string()),
  missing: z.array(z.string()),
})

/** The paths that one reading looked for in an archive. The texts of those that it found are in its input. */
export type ArchiveLookups = z.output<typeof lookupsSchema>

/** An earlier reading of the same spec, which stands for what its URLs serve now. */
export interface EarlierReading {
  readonly input: Pick<StackInput, 'template' | 'environments' | 'files'>
  readonly archives: readonly ArchiveLookups[]
}

/**
 * The engine stores this text beside the revision that was fetched. The archives' digests are here and not in the
 * revision, so a change to a file that nothing names starts no update.
 */
export function fetchIdOf({ uid, generation }: Metadata, archives: readonly ArchiveLookups[] = []): string {
  return `${uid} ${generation}${archives.length > 0 ? `\n${JSON.stringify(archives)}` : ''}`
}

/** Undefined if the id is for another spec, or is damaged. */
export function archivesIn(fetchId: string, metadata: Metadata): ArchiveLookups[] | undefined {
  const [spec, archives = '[]'] = fetchId.split('\n')
  if (spec !== fetchIdOf(metadata)) return undefined
  try {
    return z.array(lookupsSchema).parse(JSON.parse(archives))
  } catch {
    return undefined
  }
}
