import { isNeededForSignals, type SignalRouter } from '../../engine/index.ts'
import type { KubeClient } from '../../kube/client.ts'
import type { ObjectName } from '../../kube/objects.ts'
import { catalogue } from '../../resources/catalogue.ts'
import { stackUrl } from '../../signals/address.ts'
import { readStoredStack } from '../../store/read-stack.ts'
import type { Flags } from '../config/flags.ts'

/** What the tokens in a stack's stored state lead to. Undefined once the stack is deleted or abandoned. */
export async function readSignalRouter(
  client: KubeClient,
  { limits, signalUrl }: Pick<Flags, 'limits' | 'signalUrl'>,
  stack: ObjectName,
): Promise<SignalRouter | undefined> {
  const stored = await readStoredStack(client, stack, { limits, only: isNeededForSignals })
  if (stored.kind !== 'readable') throw new Error(stored.message)
  // The caller gets a 503 and tries again, since nobody would read this inbox.
  if (stored.store.move.departure) throw new Error('the stack is being moved')
  const state = stored.stack
  if (state.lifecycle !== 'live') return undefined
  return state.signalRouter({ name: stack.name, catalogue, signalUrl: signalUrl && stackUrl(signalUrl, stack) })
}
