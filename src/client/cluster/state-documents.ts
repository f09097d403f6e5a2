import { getHeapStatistics } from 'node:v8'
import type { StoredStack } from '../../engine/index.ts'
import { DEFAULT_LIMITS } from '../../hot/core/limits.ts'
import type { TermDict } from '../../hot/value/value.ts'
import { hasCode, type KubeClient } from '../../kube/client.ts'
import type { ObjectName } from '../../kube/objects.ts'
import { loadOutputs } from '../../store/load-outputs.ts'
import { readStoredStack } from '../../store/read-stack.ts'

/** The operator's own limit may have been raised, so a client reads whatever its heap can take. */
const LIMITS = {
  ...DEFAULT_LIMITS,
  stateBytes: Math.max(DEFAULT_LIMITS.stateBytes, Math.floor(getHeapStatistics().heap_size_limit / 4)),
}

/** The documents are empty if the stack has no state. `unreadable` is a sentence that says why they cannot be read. */
export type StateDocuments =
  | { readonly documents: ReadonlyMap<string, string>; readonly stack: StoredStack }
  | { readonly unreadable: string }

export async function readStateDocuments(client: KubeClient, stack: ObjectName): Promise<StateDocuments> {
  try {
    const stored = await readStoredStack(client, stack, { limits: LIMITS })
    return stored.kind === 'readable'
      ? { documents: stored.documents, stack: stored.stack }
      : { unreadable: stored.message }
  } catch (error) {
    if (!hasCode(error, 403)) throw error
    return { unreadable: `You may not read the state Secrets in namespace ${stack.namespace}.` }
  }
}

/** Not masked. Undefined if it takes the whole state to read them, or to tell why they cannot be read. */
export function readOutputsAlone(client: KubeClient, stack: ObjectName): Promise<TermDict | undefined> {
  return loadOutputs(client, stack, LIMITS)
}
