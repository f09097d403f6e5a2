import { hasEnded } from '../../engine/machine/stack-record.ts'
import { SignalRouter } from '../../engine/state/signal-router.ts'
import { readState } from '../../engine/state/state.ts'
import type { KubeClient } from '../../kube/client.ts'
import type { ObjectName } from '../../kube/objects.ts'
import { catalogue } from '../../resources/catalogue.ts'
import { stackUrl } from '../../signals/address.ts'
import { loadState } from '../../store/load.ts'
import type { Flags } from '../config/flags.ts'

const opensTokens = (key: string): boolean => !key.startsWith('revision/') && key !== 'outputs'

/** What the tokens in a stack's stored state lead to. Undefined once the stack is deleted. */
export async function readSignalRouter(
  client: KubeClient,
  { limits, signalUrl }: Pick<Flags, 'limits' | 'signalUrl'>,
  stack: ObjectName,
): Promise<SignalRouter | undefined> {
  const stored = await loadState(client, stack, { readOnly: true, limits, only: opensTokens })
  if (stored.kind !== 'readable') throw new Error(stored.message)
  const state = readState(stored.documents)
  if (hasEnded(state.record)) return undefined
  return new SignalRouter({ name: stack.name, state, catalogue, signalUrl: signalUrl && stackUrl(signalUrl, stack) })
}
