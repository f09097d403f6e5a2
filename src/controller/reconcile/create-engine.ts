import { stackDigest } from '../../engine/model/marker.ts'
import { TEXT } from '../../engine/state/shared-texts.ts'
import type { FindOwners } from '../../engine/model/object-owners.ts'
import type { Slot, StackOptions } from '../../engine/stack/options.ts'
import { Stack } from '../../engine/stack/stack.ts'
import { readState } from '../../engine/state/state.ts'
import { systemRandom } from '../../runtime/system-clock.ts'
import type { StackView } from '../../engine/model/stack-status.ts'
import type { TermDict } from '../../hot/value/value.ts'
import { catalogue } from '../../resources/catalogue.ts'
import type { Cloud } from '../../resources/cloud/cloud.ts'
import { stackUrl } from '../../signals/address.ts'
import { findOwners } from './object-owners.ts'
import type { ObjectName } from '../../kube/objects.ts'
import type { ControllerContext } from './context.ts'
import { loadState } from '../../store/load.ts'

export type Listeners = Pick<StackOptions<Cloud>, 'onChange' | 'onEvent' | 'onStop'>

/** The engine on a stack's stored state. It touches nothing until it is given a Desire. */
export function createEngine(
  dependencies: ControllerContext,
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
  const { clusterName, limits, signalUrl, scheduler, limiter } = dependencies
  const system = {
    clock: scheduler.clock(namespace),
    random: systemRandom,
    acquireSlot: (): Slot => limiter.ask(namespace),
  }
  const ownUrl = signalUrl && stackUrl(signalUrl, { namespace, name })
  const digest = stackDigest(clusterName, namespace, name)
  const neighbours: FindOwners = (query) => findOwners(dependencies, { namespace, name }, query)
  const identity = { name, digest, owner, takeBack, fetched, findOwners: neighbours }
  return new Stack({ ...identity, documents, store, catalogue, limits, signalUrl: ownUrl, ...system, ...listeners })
}

/** Without the resources, which take long to read if there are many. */
export async function storedOutputs(
  { client, limits }: ControllerContext,
  name: ObjectName,
): Promise<TermDict | undefined> {
  const only = (key: string): boolean => key === 'outputs' || key.startsWith(TEXT)
  const state = await loadState(client, name, { readOnly: true, limits, only })
  if (state.kind !== 'readable') return undefined
  return readState(state.documents).outputs?.values
}

/** What the stored state says of a stack that this process is not running. */
export async function storedView(dependencies: ControllerContext, name: ObjectName): Promise<StackView | undefined> {
  const state = await loadState(dependencies.client, name, { limits: dependencies.limits })
  if (state.kind !== 'readable' || state.documents.size === 0) return undefined
  const stack = createEngine(dependencies, name, state, { onChange() {}, onEvent() {}, onStop() {} })
  const view = stack.view()
  await stack.stop()
  return view
}
