import { eventId, positionIn } from './event-ids.ts'
import { badRequest } from './errors.ts'
import { timeOf } from './json.ts'
import { link, resourceUrl, type StackIdentity, stackUrl } from './links.ts'
import { type Query, type Row, splitStatus } from './query.ts'

export const STACK_TYPE = 'OS::Heat::Stack'

export interface ShownEvent {
  readonly position: number
  readonly time: number
  /** The stack that it is listed in. */
  readonly stack: StackIdentity
  /** The resource's name, or the stack's own. */
  readonly name: string
  readonly type: string
  readonly physicalId: string
  readonly status: string
  readonly reason: string
}

const SORT_KEYS = ['event_time', 'resource_type']

/** Applies a request's filters, order and page to events that are oldest first. */
export function selectEvents(rootId: string, events: readonly ShownEvent[], query: Query): ShownEvent[] {
  const keys = query.all('sort_keys')
  if (keys.some((key) => !SORT_KEYS.includes(key)))
    throw badRequest(`Events can be sorted by ${SORT_KEYS.join(' and ')}.`)
  const matching = query.filter(events, {
    resource_name: ({ name }) => name,
    resource_type: ({ type }) => type,
    resource_action: ({ status }) => splitStatus(status).action,
    resource_status: ({ status }) => splitStatus(status).progress,
  })
  const byType = keys[0] === 'resource_type'
  if (byType) matching.sort((a, b) => a.type.localeCompare(b.type))
  const { isAscending } = query
  if (!isAscending) matching.reverse()
  const marker = byType ? undefined : positionIn(rootId, query.text('marker'))
  const rest =
    marker === undefined
      ? matching
      : matching.filter(({ position }) => (isAscending ? position > marker : position < marker))
  return query.page(rest, ({ position }) => eventId(rootId, position))
}

/** With `root`, the row has the link by which a client knows that nested stacks' events are included. */
export function eventRow(base: string, rootId: string, event: ShownEvent, root?: StackIdentity): Row {
  const id = eventId(rootId, event.position)
  const stack = stackUrl(base, event.stack)
  const resource = resourceUrl(stack, event.name)
  return {
    id,
    event_time: timeOf(event.time),
    resource_name: event.name,
    logical_resource_id: event.name,
    physical_resource_id: event.physicalId,
    resource_status: event.status,
    resource_status_reason: event.reason,
    links: [
      link('self', `${resource}/events/${id}`),
      link('resource', resource),
      link('stack', stack),
      ...(root ? [link('root_stack', stackUrl(base, root))] : []),
    ],
  }
}
