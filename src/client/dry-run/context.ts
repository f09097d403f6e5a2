import { systemClock as clock, systemRandom as random } from '../../runtime/system-clock.ts'
import { DEFAULT_LIMITS as limits } from '../../hot/core/limits.ts'
import type { StackContext } from '../../engine/context/stack-context.ts'
import { parseMarker } from '../../engine/model/marker.ts'
import { State } from '../../engine/state/state.ts'
import { catalogue } from '../../resources/catalogue.ts'
import { Notifier } from '../../runtime/notifier.ts'

/** Only the operator knows its own. A URL that a resource already has is in its data. */
const SOME_SIGNAL_URL = 'https://signals.invalid'

const forget = (): Promise<void> => Promise.resolve()

/** The plugin does not know the operator's `--cluster-name`, but the stack's markers have its identity. */
function digestIn(state: State): string {
  return (
    state
      .all()
      .flatMap(({ marker = '' }) => parseMarker(marker).stack ?? [])
      .at(-1) ?? ''
  )
}

/** The operator's own engine, on a copy of the state whose writes go nowhere. */
export function scratchWorkshop(
  name: string,
  documents: ReadonlyMap<string, string>,
  onChange = (): void => undefined,
): StackContext {
  const system = { clock, random, onChange }
  const state = new State({ ...system, documents, store: { write: forget, fence: forget }, onEvent() {} })
  return {
    ...system,
    name,
    digest: digestIn(state),
    state,
    catalogue,
    limits,
    signalUrl: SOME_SIGNAL_URL,
    notifier: new Notifier(),
  }
}
