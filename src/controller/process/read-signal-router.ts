import { isNeededForSignals, type SignalRouter, StoredStack } from '../../engine/index.ts'
import type { KubeClient } from '../../kube/client.ts'
import type { ObjectName } from '../../kube/objects.ts'
import { catalogue } from '../../resources/catalogue.ts'
import { stackUrl } from '../../signals/address.ts'
import { loadState } from '../../store/load.ts'
import type { Flags } from '../config/flags.ts'

/** What the tokens in a stack's stored state lead to. Undefined once the stack is deleted or abandoned. */
export async function readSignalRouter(
  client: KubeClient,
  { limits, signalUrl }: Pick<Flags, 'limits' | 'signalUrl'>,
  stack: ObjectName,
): Promise<SignalRouter | undefined> {
  const stored = await loadState(client, stack, { readOnly: true, limits, only: isNeededForSignals })
  if (stored.kind !== 'readable') throw new Error(stored.message)
  const state = new StoredStack(stored.documents)
  if (state.lifecycle !== 'live') return undefined
  return state.signalRouter({ name: stack.name, catalogue, signalUrl: signalUrl && stackUrl(signalUrl, stack) })
}
