import { type Slot, Stack, type StackOptions } from '../../engine/index.ts'
import { stackDigest } from '../../engine/model/marker.ts'
import type { FindOwners } from '../../engine/model/object-owners.ts'
import type { StackView } from '../../engine/model/stack-status.ts'
import type { TermDict } from '../../hot/value/value.ts'
import type { ObjectName } from '../../kube/objects.ts'
import { catalogue } from '../../resources/catalogue.ts'
import type { Cloud } from '../../resources/cloud/cloud.ts'
import { systemRandom } from '../../runtime/system-clock.ts'
import { stackUrl } from '../../signals/address.ts'
import { readStoredOutputs, readStoredStack } from '../../store/read-stack.ts'
import { acquireSlot } from '../scheduling/operation-slots.ts'
import type { ControllerContext } from './context.ts'
import { findOwners, type OwnersContext } from './object-owners.ts'

export type EngineContext = OwnersContext &
  Pick<ControllerContext, 'signalUrl' | 'scheduler' | 'operationQueue' | 'activeStack'>

export type Listeners = Pick<StackOptions<Cloud>, 'onChange' | 'onEvent' | 'onStop' | 'otherStacks'>

/** The engine on a stack's stored state. It touches nothing until it is given a DesiredState. */
export function createEngine(
  context: EngineContext,
  { namespace, name }: ObjectName,
  {
    store,
    documents,
    owner,
    takeBack,
    fetched,
    memory,
  }: Pick<StackOptions<Cloud>, 'store' | 'documents' | 'owner' | 'takeBack' | 'fetched' | 'memory'>,
  listeners: Listeners,
): Stack<Cloud> {
  const { clusterName, limits, signalUrl, scheduler, operationQueue, activeStack } = context
  const markActive = (): void => activeStack.set({ namespace, name })
  const clock = scheduler.clock(namespace)
  markActive()
  const system = {
    clock: { ...clock, yield: (): Promise<void> => clock.yield().then(markActive) },
    random: systemRandom,
    acquireSlot: (): Slot => acquireSlot(operationQueue, namespace),
    onChange(): void {
      markActive()
      listeners.onChange()
    },
  }
  const ownUrl = signalUrl && stackUrl(signalUrl, { namespace, name })
  const digest = stackDigest(clusterName, namespace, name)
  const findOtherOwners: FindOwners = (query) => findOwners(context, { namespace, name }, query)
  const identity = { name, digest, owner, takeBack, fetched, memory, findOwners: findOtherOwners }
  return new Stack({ ...identity, documents, store, catalogue, limits, signalUrl: ownUrl, ...listeners, ...system })
}

/** Without the resources, which take long to read if there are many. */
export function storedOutputs(
  { client, limits }: Pick<ControllerContext, 'client' | 'limits'>,
  name: ObjectName,
): Promise<TermDict | undefined> {
  return readStoredOutputs(client, name, limits)
}

/** What the stored state says of a stack that this process is not running. */
export async function storedView(context: EngineContext, name: ObjectName): Promise<StackView | undefined> {
  const state = await readStoredStack(context.client, name, { limits: context.limits })
  if (state.kind !== 'readable' || state.documents.size === 0) return undefined
  const stack = createEngine(context, name, state, { onChange() {}, onEvent() {}, onStop() {} })
  const view = stack.view()
  await stack.stop()
  return view
}
