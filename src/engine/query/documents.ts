import { PATH, REVISION } from '../format/documents.ts'
import { TEXT } from '../format/shared-texts.ts'
import type { StoredInstance } from '../machine/instance.ts'
import type { StackRecord } from '../machine/stack-record.ts'
import { type Changes, OUTPUTS_DOCUMENT } from '../model/state-store.ts'
import type { Catalogue } from '../resource/catalogue.ts'
import { readRecord } from '../state/state.ts'

/** Whether `StoredStack.unmaskedOutputs` needs the document with this key, so that a reader can skip the others. */
export function isNeededForOutputs(key: string): boolean {
  return key === OUTPUTS_DOCUMENT || key.startsWith(TEXT)
}

/** The same for `StoredStack.signalRouter`. */
export function isNeededForSignals(key: string): boolean {
  return !key.startsWith(REVISION) && key !== OUTPUTS_DOCUMENT
}

/** Whether these documents, or these changes to them, have a resource that can be signalled. */
export function takesSignals(documents: Changes, catalogue: Catalogue<unknown>): boolean {
  // This runs for every write, so a document is parsed only if it has a token.
  const instances = [...documents].flatMap(([key, text]) =>
    key.startsWith(PATH) && text?.includes('"token":') ? (JSON.parse(text) as StoredInstance[]) : [],
  )
  return instances.some(({ type }) => catalogue.types.get(type)?.endpoint?.receive !== undefined)
}

/** Whose a stack's state is, without reading its resources. Undefined if it has none. Throws StateDamaged. */
export function readOwnership(
  documents: ReadonlyMap<string, string>,
): { owner: string | undefined; lifecycle: Lifecycle } | undefined {
  const record = readRecord(documents)
  return record && { owner: record.owner, lifecycle: lifecycleOf(record) }
}

/** An `abandoned` stack's state is kept for a later HeatStack of its name. A `deleted` one's is yet to be removed. */
export type Lifecycle = 'live' | 'abandoned' | 'deleted'

export function lifecycleOf({ phase: { kind } }: StackRecord): Lifecycle {
  return kind === 'abandoned' || kind === 'deleted' ? kind : 'live'
}
