import type { VNode } from 'preact'
import type { OutputOf } from '../data/tasks.ts'
import { Status } from '../parts/status.tsx'
import { Paged } from '../parts/values.tsx'
import { ResourceLink } from './root-cause.tsx'

const clock = new Intl.DateTimeFormat(undefined, {
  month: 'short',
  day: 'numeric',
  hour: '2-digit',
  minute: '2-digit',
  second: '2-digit',
  hourCycle: 'h23',
})

/** Newest first. `own` is the path that needs no naming. */
export function EventList({ events, own }: { readonly events: OutputOf<'events'>; readonly own?: string }): VNode {
  return (
    <Paged items={events.toReversed()} size={200}>
      {(shown) => (
        <ul class="events">
          {shown.map(({ time, path, status, reason }) => (
            <li>
              <time class="muted" dateTime={time}>
                {clock.format(new Date(time))}
              </time>
              <Status status={status} />
              {path === undefined ? <b>The stack</b> : path !== own && <ResourceLink path={path} />}
              {reason && reason !== 'state changed' && <span class="lines muted">{reason}</span>}
            </li>
          ))}
        </ul>
      )}
    </Paged>
  )
}
