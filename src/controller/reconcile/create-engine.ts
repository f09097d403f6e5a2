import { stackDigest } from '../../engine/model/marker.ts'
import { TEXT } from '../../engine/state/shared-texts.ts'
import type { FindHoldings } from '../../engine/model/object-owners.ts'
import type { Seat, StackOptions } from '../../engine/stack/options.ts'
import { Stack } from '../../engine/stack/stack.ts'
import { readState } from '../../engine/state/state.ts'
import { systemRandom } from '../../runtime/system-clock.ts'
import type { StackView } from '../../engine/model/stack-status.ts'
import type { TermDict } from '../../hot/value/value.ts'
import { catalogue } from '../../resources/catalogue.ts'
import type { Cloud } from '../../resources/cloud/cloud.ts'
import { stackUrl } from '../../signals/address.ts'
import { findHoldings } from './object-owners.ts'
import type { ObjectName } from '../../kube/objects.ts'
import type { Services } from './dependencies.ts'
import { loadState } from '../../store/lifecycle.ts'

export type Listeners = Pick<StackOptions<Cloud>, 'onChange' | 'onEvent' | 'onStop'>

/** The engine on a stack's stored state. It touches nothing until it is given a Desire. */
export function openStack(
  services: Services,
  { namespace, name }: ObjectName,
  {
    store,
    documents,
    owner,
    takeBack,
    fetched,
  }: Pick<StackOptions<Cloud>, 'store' | 'documents' | 'owner' | 'takeBack' | 'fetched'>,
  listeners: Listeners,
): Stack<Cloud> {
  const { clusterName, limits, signalUrl, turns, seats } = services
  const system = { clock: turns.clock(namespace), random: systemRandom, askForSeat: (): Seat => seats.ask(namespace) }
  const ownUrl = signalUrl && stackUrl(signalUrl, { namespace, name })
  const digest = stackDigest(clusterName, namespace, name)
  const neighbours: FindHoldings = (query) => findHoldings(services, { namespace, name }, query)
  const identity = { name, digest, owner, takeBack, fetched, findHoldings: neighbours }
  return new Stack({ ...identity, documents, store, catalogue, limits, signalUrl: ownUrl, ...system, ...listeners })
}

/** Without the resources, which take long to read if there are many. */
export async function storedOutputs({ client, limits }: Services, name: ObjectName): Promise<TermDict | undefined> {
  const only = (key: string): boolean => key === 'outputs' || key.startsWith(TEXT)
  const state = await loadState(client, name, { readOnly: true, limits: { ...limits, toll: undefined }, only })
  if (state.kind !== 'readable') return undefined
  return readState(state.documents).outputs?.values
}

/** What the stored state says of a stack that this process is not running. */
export async function storedView(services: Services, name: ObjectName): Promise<StackView | undefined> {
  const state = await loadState(services.client, name, { limits: services.limits })
  if (state.kind !== 'readable' || state.documents.size === 0) return undefined
  const stack = openStack(services, name, state, { onChange() {}, onEvent() {}, onStop() {} })
  const view = stack.view()
  await stack.stop()
  return view
}
