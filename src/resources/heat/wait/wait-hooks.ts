import { Failure } from '../../../engine/model/failure.ts'
import type { ResourceContext, ResourceData, PeerResource } from '../../../engine/resource/context.ts'
import type { ObjectType } from '../../../engine/resource/resource-type.ts'
import type { Properties, Schema } from '../../../engine/resource/schema.ts'
import { dumps } from '../../../hot/value/json.ts'
import { str } from '../../../hot/value/python.ts'
import { conceal, type Dict, hasSecret, isList, reveal, type Term } from '../../../hot/value/value.ts'
import type { Cloud } from '../../cloud/cloud.ts'
import { withDeadline } from './deadline.ts'
import { asDataPatch, hasImportedUrl, type ReceivedSignal, receivedBy } from './handle-signals.ts'

const REASONS_SHOWN = 10
const REASON_LENGTH = 300
const CONDITIONS = ['OS::Heat::WaitCondition', 'AWS::CloudFormation::WaitCondition', 'OS::Heat::SwiftSignal']
const USUAL_CAUSES =
  "Read the guest's console log. Usually its script failed before it signalled, it has no route or DNS to reach " +
  "the operator's --signal-url, or it does not trust that URL's certificate."
const IMPORTED_URL =
  "The handle was imported with Heat's URL, which does not reach the operator. Send the signals with " +
  '`kubectl heat resource signal`, or mark the handle unhealthy to get a new URL, which replaces the servers that have it.'

interface Wait {
  /** What `get_resource` gives for the handle. */
  readonly handle: string
  readonly timeout: number
  readonly count: number
}

export interface WaitConditionKind<S extends Schema> {
  readonly handleTypes: readonly string[]
  readonly handleProperty: string
  wait(properties: Properties<S>): Wait
}

type WaitHooks<S extends Schema> = Pick<
  ObjectType<Cloud, S>,
  'cloudless' | 'recover' | 'adopted' | 'create' | 'completeCreate' | 'update' | 'delete' | 'read' | 'attribute'
>

function findHandle(
  resource: Pick<ResourceData, 'peer' | 'peersOfType'>,
  types: readonly string[],
  given: string,
): PeerResource | undefined {
  const byId = resource.peer(given)
  if (byId && types.includes(byId.type)) return byId
  return types
    .flatMap((type) => resource.peersOfType(type))
    .find(({ data }) => reveal(data.get('url') ?? null) === given)
}

/** A handle that takes no signals has had as many as are wanted, as in Heat. */
function signalsOf(handle: PeerResource | undefined, count: number): ReceivedSignal[] {
  if (reveal(handle?.terms.get('signal_transport') ?? null) !== 'NO_SIGNAL') return handle ? receivedBy(handle) : []
  const length = Math.min(count, 10_000)
  return Array.from({ length }, (_, index) => ({ id: String(index + 1), status: 'SUCCESS', reason: '', data: null }))
}

function reasons(context: ResourceContext<Cloud>, signals: readonly ReceivedSignal[]): string {
  const secrets = context.secrets()
  const shown = signals.slice(0, REASONS_SHOWN).map(({ reason }) => secrets.scrub(str(reason)).slice(0, REASON_LENGTH))
  return [...shown, ...(signals.length > REASONS_SHOWN ? ['...'] : [])].join('; ')
}

/**
 * Signals are checked before the deadline, because they may have arrived in time while the operator was not running.
 */
async function awaitSignals(
  context: ResourceContext<Cloud>,
  { timeout, count }: Wait,
  left: () => number,
): Promise<void> {
  for (;;) {
    const handle = context.peer(str(reveal(context.data.get('handle') ?? null)))
    const signals = signalsOf(handle, count)
    const isImported = handle !== undefined && hasImportedUrl(handle)
    const failures = signals.filter(({ status }) => status !== 'SUCCESS')
    if (failures.length > 0) {
      await context.save({ reported: failures.map(({ id }) => id) })
      throw new Failure('Rejected', `the guest signalled FAILURE: ${reasons(context, failures)}`)
    }
    if (signals.length >= count) return
    const progress = `${signals.length} of ${count} signals received`
    if (left() <= 0) {
      const received = signals.length > 0 ? `: ${reasons(context, signals)}` : ''
      const hint = signals.length > 0 ? `Signals with the same id count once. ${USUAL_CAUSES}` : USUAL_CAUSES
      throw new Failure('Timeout', `${progress} in ${timeout} s${received}`, { hint: isImported ? IMPORTED_URL : hint })
    }
    context.waitingFor(`its guests (${progress})${isImported ? ", whose handle has Heat's URL" : ''}`)
    await context.nextSignal(left())
  }
}

/**
 * The last condition on a handle takes its signals with it, as in Heat. One that failed takes only the failures that it
 * reported, so that its successor can succeed and loses no signal that came early.
 */
async function clearHandleSignals(context: ResourceContext<Cloud>): Promise<void> {
  const id = context.data.get('handle')
  const handle = typeof id === 'string' ? context.peer(id) : undefined
  if (!handle) return
  const users = CONDITIONS.flatMap((type) => context.peersOfType(type)).filter(({ data }) => data.get('handle') === id)
  const reported = context.data.get('reported')
  const last = context.data.has('met') && !isList(reported) && users.length === 1
  const isConsumed = (signal: ReceivedSignal): boolean =>
    last || (signal.status !== 'SUCCESS' && isList(reported) && reported.includes(signal.id))
  await context.save(asDataPatch(receivedBy(handle).filter((signal) => !isConsumed(signal))), handle.id)
}

function dataOf(context: ResourceContext<Cloud>, count: number): Term {
  const signals = signalsOf(context.peer(str(reveal(context.data.get('handle') ?? null))), count)
  const data: Dict = new Map(signals.map((signal) => [signal.id, signal.data]))
  const text = dumps(data)
  return hasSecret(context.secrets().taint([data, [...data.keys()]])) ? conceal(text) : text
}

/** The hooks that every kind of wait condition shares. */
export function waitConditionHooks<S extends Schema>(kind: WaitConditionKind<S>): WaitHooks<S> {
  const waitForSignals = async (context: ResourceContext<Cloud, S>): Promise<void> => {
    const wait = kind.wait(context.properties)
    const limit = { purpose: `${wait.count} signals`, millis: wait.timeout * 1000 }
    await withDeadline(context, limit, (left) => awaitSignals(context, wait, left))
    await context.save({ met: true, reported: undefined })
  }
  return {
    cloudless: true,
    async create(context) {
      const { handleTypes, handleProperty: property } = kind
      const handle = findHandle(context, handleTypes, kind.wait(context.properties).handle)
      if (!handle) {
        throw new Failure('Template', `${property} must be the get_resource of an ${handleTypes[0]} in this stack`, {
          property,
        })
      }
      await context.save({ handle: handle.id })
      return context.key
    },
    // Its guests have the URL of the handle that was lost, so no signal could come.
    recover: ({ key }) => Promise.resolve(key),
    // It counts as met, and its data is that of the signals which its handle was adopted with.
    adopted(context) {
      const handle = context.terms.has(kind.handleProperty)
        ? findHandle(context, kind.handleTypes, kind.wait(context.properties).handle)
        : undefined
      return Promise.resolve({ ...(handle && { handle: handle.id }), met: true })
    },
    completeCreate: waitForSignals,
    update: waitForSignals,
    delete: clearHandleSignals,
    read: () => Promise.resolve(new Map()),
    attribute: (context) => dataOf(context, kind.wait(context.properties).count),
  }
}
