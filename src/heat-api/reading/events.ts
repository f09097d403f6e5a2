import { CANCELLED } from '../../engine/index.ts'
import { childPath, isWithin, nameOf, parentPath } from '../../engine/model/path.ts'
import type { StoredEvent } from '../../engine/model/stack-status.ts'
import { notFound } from '../protocol/errors.ts'
import { eventId, positionOf } from '../protocol/event-ids.ts'
import { eventRow, selectEvents, type ShownEvent, STACK_TYPE } from '../protocol/event-rows.ts'
import { exact } from '../protocol/json.ts'
import type { StackIdentity } from '../protocol/links.ts'
import { type Row, splitStatus } from '../protocol/query.ts'
import { framedNestedFailure, resourceReason, stackReason } from '../protocol/reasons.ts'
import { NOT_STARTED } from './resources.ts'
import type { StackView } from './stack-view.ts'

/** The engine's other events are about requests, plans and drift, and a client would take one that ends in FAILED for the end. */
const HEAT_STATUS =
  /^(CREATE|UPDATE|DELETE|ROLLBACK|SUSPEND|RESUME|SNAPSHOT|RESTORE|CHECK|ADOPT|SIGNAL)_(IN_PROGRESS|COMPLETE|FAILED)$/

/** An event, with the path of the stack that it is listed in. */
type PlacedEvent = ShownEvent & { readonly stackPath: string; readonly path?: string }

/** `before` is the resource's status until then, which an event that changes nothing repeats. */
function inHeatsWords(
  { path, status, reason, detail }: StoredEvent,
  before: string,
): { status: string; reason: string } | undefined {
  if (status === 'HOOK_WAITING' && detail) {
    return {
      status: before,
      reason: `${detail.replace(/^\w+-/, '').toUpperCase()} paused until Hook ${detail} is cleared`,
    }
  }
  if (status === 'HOOK_CLEARED') return { status: before, reason: `Hook ${detail} is cleared` }
  if (status === 'SIGNAL_IGNORED') return { status: before, reason: 'Cannot signal resource during SUSPEND' }
  if (!HEAT_STATUS.test(status)) return undefined
  if (status.endsWith('_FAILED') && reason && !detail) return { status, reason: framedNestedFailure(path, reason) }
  return { status, reason: detail ? `${detail} is restricted for resource.` : resourceReason(reason) }
}

function ownEvent(
  stack: StackIdentity,
  stackPath: string,
  event: Pick<StoredEvent, 'sequence' | 'time' | 'status' | 'reason'>,
): PlacedEvent {
  const { sequence, time, status, reason } = event
  const { action, progress } = splitStatus(status)
  return {
    position: positionOf(sequence, progress === 'IN_PROGRESS' ? 'stackBegins' : 'stackEnds'),
    time,
    stack,
    stackPath,
    name: stack.name,
    type: STACK_TYPE,
    physicalId: stack.id,
    status,
    reason: stackReason(status, `Resource ${action} failed: ${reason}`),
  }
}

/** The engine's first operation is a create, whichever command it answers. */
function rootStatus({ request: { stack } }: StackView, { status, time }: StoredEvent): string {
  const answersUpdate = stack.command?.action === 'UPDATE' && time >= stack.command.time
  return status.replace(/^CREATE/, answersUpdate ? 'UPDATE' : stack.adopted ? 'ADOPT' : 'CREATE')
}

function translate(view: StackView, stored: readonly StoredEvent[]): PlacedEvent[] {
  const statuses = new Map<string, string>()
  const ids = new Map<string, string>()
  const nested = new Set(stored.map(({ path }) => parentPath(path)))
  return stored.flatMap((event): PlacedEvent[] => {
    const { path, sequence, time, type = '', physicalId = '' } = event
    if (path === '')
      return HEAT_STATUS.test(event.status)
        ? [ownEvent(view.identityAt(''), '', { ...event, status: rootStatus(view, event) })]
        : []
    const record = view.opened.records.get(path)
    const words = inHeatsWords(
      event,
      statuses.get(path) ?? (event.detail === 'pre-create' ? NOT_STARTED : 'CREATE_COMPLETE'),
    )
    if (!words) return []
    const changes = HEAT_STATUS.test(event.status) && !event.detail && !event.status.startsWith('SIGNAL')
    if (changes) statuses.set(path, words.status)
    if (physicalId) ids.set(path, physicalId)
    const stackPath = parentPath(path)
    const stack = view.identityAt(stackPath, ids.get(stackPath))
    const own = {
      ...words,
      position: positionOf(sequence, 'resource'),
      time,
      stack,
      stackPath,
      path,
      name: nameOf(path),
      type,
      // heatclient finds the path of a nested stack's events through this name.
      physicalId: words.status === 'CREATE_IN_PROGRESS' ? (record?.physicalName ?? physicalId) : physicalId,
    }
    if (!changes || !(record ? record.kind === 'composite' : nested.has(path))) return [own]
    return [own, ownEvent(view.identityAt(path, physicalId), path, event)].toSorted((a, b) => a.position - b.position)
  })
}

/**
 * The events end as the stack's status does. A client that waits takes the last one for the end and then shows the stack,
 * so that event is held back until the status has it too.
 */
function matchingStatus(view: StackView, events: PlacedEvent[], lastSequence: number): PlacedEvent[] {
  const { stack } = view.request
  const { command, status, reason } = stack
  if (!command) return events
  if (stack.isBlocked) {
    const failed = ownEvent(stack, '', { sequence: lastSequence, time: command.time, status, reason })
    return [...events, { ...failed, reason, position: positionOf(lastSequence, 'blocked') }]
  }
  const index = events.findLastIndex(({ path, stackPath }) => path === undefined && stackPath === '')
  const last = events[index]
  if (!last || last.status.endsWith('_IN_PROGRESS')) return events
  if (status.endsWith('_IN_PROGRESS')) return last.time >= command.time ? events.slice(0, index) : events
  return last.status === status ? events.with(index, { ...last, reason }) : events
}

/** The engine creates the resources that have no object in the cloud, from the values that they had. */
function asAdopted(events: PlacedEvent[]): PlacedEvent[] {
  if (events[0]?.status !== 'ADOPT_IN_PROGRESS') return events
  const end = events.findIndex(({ path, stackPath, status }) => !path && !stackPath && !status.endsWith('_IN_PROGRESS'))
  const renamed = (text: string): string => text.replace(/^(Stack )?CREATE(?=_| started| completed)/, '$1ADOPT')
  return events.map((event, index) =>
    end >= 0 && index > end ? event : { ...event, status: renamed(event.status), reason: renamed(event.reason) },
  )
}

/** `stack cancel --wait` fails at the first stack event that says FAILED, and Heat has none before the rollback. */
function withoutCancelledUpdates(stored: readonly StoredEvent[]): StoredEvent[] {
  const own = stored.filter(({ path, status }) => path === '' && HEAT_STATUS.test(status))
  const rolledBack = own.filter(
    ({ reason }, index) => reason === CANCELLED && own[index + 1]?.status === 'ROLLBACK_IN_PROGRESS',
  )
  return stored.filter((event) => !rolledBack.includes(event))
}

function eventsOf(view: StackView, depth: number): PlacedEvent[] {
  const stored = view.opened.events
  const { path } = view.request
  const levelOf = (each: string): number => (each === '' ? 0 : each.split('/').length)
  const deepest = levelOf(path) + depth
  const all = matchingStatus(
    view,
    asAdopted(translate(view, withoutCancelledUpdates(stored))),
    stored.at(-1)?.sequence ?? 0,
  )
  return all.filter(({ stackPath }) => isWithin(stackPath, path) && levelOf(stackPath) <= deepest)
}

export function listEvents(view: StackView): Row[] {
  const { base, stack, parts } = view.request
  const depth = view.query.nestedDepth
  const events = eventsOf(view, depth).filter(({ name }) => name === (parts.resource ?? name))
  if (parts.resource !== undefined && events.length === 0) throw notFound('Events of resource', parts.resource)
  const root = depth > 0 ? view.facts : undefined
  return selectEvents(stack.id, events, view.query).map((event) => eventRow(base, stack.id, event, root))
}

export function showEvent(view: StackView): Row {
  const { base, stack, path, parts } = view.request
  const event = eventsOf(view, 0).find(
    ({ position, name }) => name === parts.resource && eventId(stack.id, position) === parts.event,
  )
  if (!event) throw notFound('Event', parts.event ?? '')
  const properties = view.opened.stored.resource(childPath(path, event.name))?.properties
  return {
    ...eventRow(base, stack.id, event),
    resource_type: event.type,
    resource_properties: exact(properties ?? new Map()),
  }
}
