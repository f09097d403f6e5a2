// What a person is asked before a request that can destroy something.
import type { LiveStack } from '../cluster/cluster.ts'

export function rollbackQuestion({ metadata: { name }, status }: LiveStack): string {
  return status.revision?.applied
    ? `Roll ${name} back, deleting what was made since its last good revision?`
    : `${name} has never completed, so a rollback deletes all that it has created. Roll back?`
}

export function replaceQuestion(stack: string, path: string): string {
  return `Replace ${path} of ${stack} now? Whatever data it holds is lost.`
}

export function restoreQuestion(stack: string, snapshot: string): string {
  return `Restore ${stack} to "${snapshot}"? All that was written to its disks since then is lost.`
}

export function deleteSnapshotQuestion(stack: string, snapshot: string): string {
  return `Delete the snapshot "${snapshot}" of ${stack}?`
}
