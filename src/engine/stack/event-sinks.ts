import { loads } from '../../hot/value/json.ts'
import { isDict, mask } from '../../hot/value/value.ts'
import type { JobContext } from '../context/job-context.ts'
import { connectionFor } from '../context/lookups.ts'
import type { StackContext } from '../context/stack-context.ts'
import { isReady } from '../machine/instance-phase.ts'
import { Failure } from '../model/failure.ts'
import { nameOf, parentPath } from '../model/path.ts'
import type { StoredEvent } from '../model/stack-status.ts'
import type { EventSink, SinkEvent } from '../resource/event-sink.ts'
import { typed } from '../resource/typed-properties.ts'
import type { State } from '../state/state.ts'
import type { BackgroundWork } from './background-loop.ts'
import type { LiveStack } from './facts.ts'

const FAILED = 'EVENT_SINK_FAILED'

type StoredSink = EventSink & { readonly sent: number }

function isSame(a: EventSink, b: EventSink): boolean {
  return a.type === b.type && a.properties === b.properties
}

function lastSequence({ events }: State): number {
  return events.recent.at(-1)?.sequence ?? 0
}

/** A sink that is new gets the events from now on. They are in the record, because a delete reads no input. */
export function useEventSinks(state: State, sinks: readonly EventSink[]): void {
  const eventSinks = sinks.map((sink) => ({
    ...sink,
    sent: state.record.eventSinks?.find((old) => isSame(old, sink))?.sent ?? lastSequence(state),
  }))
  state.dispatch({ kind: 'event-sinks-set', eventSinks: sinks.length > 0 ? eventSinks : undefined })
}

/** Sending would make a queue by itself, before the stack has made it or after the stack has deleted it. */
function isOpen({ context: { state, catalogue }, desired }: LiveStack, { ownTargets }: EventSink): boolean {
  return ownTargets.every(([kind, name]) => {
    const target = state.withId(name).find(({ type }) => catalogue.serves?.(type, kind))
    return target !== undefined && isReady(target) && target.action !== 'DELETE' && !desired.deleting
  })
}

/** `log` has the event. A nested stack may be gone by now, and its events still tell its id. */
function describe(context: StackContext, log: readonly StoredEvent[], event: StoredEvent): SinkEvent {
  const { state } = context
  const { path, sequence, physicalId } = event
  const { stackName = context.name, stackId } = state.record
  const parent = parentPath(path)
  const parentId = (): string | undefined =>
    log.findLast((each) => each.path === parent && each.sequence < sequence)?.physicalId ?? state.at(parent).at(-1)?.id
  const instance = state.at(path).findLast(({ id }) => physicalId === undefined || id === physicalId)
  return {
    ...event,
    name: path === '' ? stackName : nameOf(path),
    rootStackId: stackId,
    stackId: (parent !== '' && parentId()) || stackId,
    properties: instance ? mask(state.secrets.taint(instance.properties)) : null,
  }
}

async function sendBatch(context: JobContext, sink: StoredSink): Promise<void> {
  const { state, catalogue, connection, signals } = context
  const type = catalogue.eventSinks?.get(sink.type)
  const terms = loads(sink.properties)
  if (!type || !isDict(terms)) throw new Failure('Internal', `this release has no event sink ${sink.type}`)
  const { recent } = state.events
  const log = (recent[0]?.sequence ?? 0) <= sink.sent + 1 ? recent : state.events.all()
  const events = log.filter(({ sequence }) => sequence > sink.sent).slice(0, type.batchSize)
  const described = events.map((event) => describe(context, log, event))
  // After a crash, the number of an event that was not stored is given to another.
  await state.flush()
  const { cloud } = connectionFor(connection, undefined)
  try {
    await type.send({ cloud, properties: typed(type.properties, terms), signal: signals.signal }, described)
  } catch (error) {
    // Events that were refused would be refused again, and hold back all later ones.
    if (!(error instanceof Failure) || error.category !== 'Rejected') throw error
    const reason = `An event sink refused events, which are not sent again: ${error.message}`
    if (recent.findLast(({ status }) => status === FAILED)?.reason !== state.secrets.mask(reason))
      state.addEvent('', FAILED, reason, true)
  }
  const sent = events.at(-1)?.sequence ?? lastSequence(state)
  const eventSinks = state.record.eventSinks?.map((each) => (isSame(each, sink) ? { ...each, sent } : each))
  state.dispatch({ kind: 'event-sinks-set', eventSinks })
  state.flushSoon()
}

/** Sends each stored event to each of the environment's `event_sinks`, in order and at least once. */
export function eventSinkWork(stack: LiveStack): BackgroundWork {
  const { state } = stack.context
  const due = (): StoredSink[] =>
    state.record.eventSinks?.filter((sink) => sink.sent < lastSequence(state) && isOpen(stack, sink)) ?? []
  return {
    failure: [FAILED, 'Events could not be sent to a sink yet, and will be tried again'],
    isDue: () => due().length > 0,
    async run(context) {
      for (const sink of due()) await sendBatch(context, sink)
    },
  }
}
