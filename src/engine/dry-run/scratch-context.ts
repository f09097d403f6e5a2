import { Notifier } from '../../runtime/notifier.ts'
import type { StackContext } from '../context/stack-context.ts'
import { IgnoredChanges } from '../model/ignored-changes.ts'
import { parseMarker, stackDigest } from '../model/marker.ts'
import type { OtherStacks, Taker } from '../model/moves.ts'
import type { StackOptions } from '../stack/options.ts'
import { State } from '../state/state.ts'

/** Only the operator knows the real one. A URL that a resource already has is in its data. */
const PLACEHOLDER_SIGNAL_URL = 'https://signals.invalid'

export interface ScratchOptions<C> extends Pick<
  StackOptions<C>,
  'name' | 'documents' | 'catalogue' | 'limits' | 'clock' | 'random' | 'findOwners' | 'signalUrl'
> {
  /** With the name, it makes the identity in markers of a stack that has no marked object yet. */
  readonly namespace?: string
  /** The stored documents of another stack of the namespace, or none if it has no state. A move between stacks needs them. */
  readonly readStack?: (name: string) => Promise<ReadonlyMap<string, string>>
  /** The other stacks of the namespace whose `spec.moved` names this one, as they will be once the change is applied. */
  readonly takers?: readonly Taker[]
}

/** The operator's `--cluster-name` is not known here, but the markers in state have the digest that was made from it. */
function digestIn(state: State): string | undefined {
  return state
    .all()
    .flatMap(({ marker = '' }) => parseMarker(marker).stack ?? [])
    .at(-1)
}

function otherStacksOf<C>({ readStack, takers = [], namespace = '' }: ScratchOptions<C>): OtherStacks | undefined {
  return (
    readStack && {
      takers: () => takers,
      read: readStack,
      statusOf: () => 'idle',
      digestOf: (name) => stackDigest('', namespace, name),
      openAbandoned: () => Promise.resolve(undefined),
    }
  )
}

/** A context on a copy of the stored state. What the engine writes to it is discarded. */
export function scratchContext<C>(options: ScratchOptions<C>, onChange = (): void => undefined): StackContext {
  const { name, namespace = '', documents, catalogue, limits, clock, random, findOwners } = options
  const discard = (): Promise<void> => Promise.resolve()
  const state = new State({
    documents,
    store: { write: discard, fence: discard },
    clock,
    random,
    onChange,
    onEvent() {},
  })
  return {
    name,
    digest: digestIn(state) ?? stackDigest('', namespace, name),
    state,
    catalogue,
    limits,
    clock,
    random,
    onChange,
    signalUrl: options.signalUrl ?? PLACEHOLDER_SIGNAL_URL,
    notifier: new Notifier(),
    ignoredChanges: new IgnoredChanges(),
    findOwners,
    otherStacks: otherStacksOf(options),
  }
}
