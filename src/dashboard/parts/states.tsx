import type { ComponentChildren, VNode } from 'preact'
import type { Query, TaskError } from '../data/tasks.ts'
import { sentence } from '../data/text.ts'
import { Icon } from './icon.tsx'
import type { Tone } from './status.tsx'

const FAILURE_TITLES = new Map([
  [0, 'Disconnected'],
  [403, 'You may not see this'],
  [404, 'Not found'],
  [502, 'The cluster gives no answer to this'],
])

interface EmptyProps {
  readonly title: string
  /** It stands for a whole page. */
  readonly page?: boolean
  readonly children?: ComponentChildren
}

export function Empty({ title, page, children }: EmptyProps): VNode {
  return (
    <div class="empty">
      {page ? <h1>{title}</h1> : <h2>{title}</h2>}
      <div>{children}</div>
    </div>
  )
}

export function Loading({ text = 'Loading…' }: { readonly text?: string }): VNode {
  return (
    <p class="loading" role="status">
      <Icon name="working" /> {text}
    </p>
  )
}

export function Failure({
  error,
  page,
  retry,
}: {
  readonly error: TaskError
  readonly page?: boolean
  readonly retry: () => void
}): VNode {
  return (
    <Empty page={page} title={FAILURE_TITLES.get(error.status) ?? 'This cannot be shown'}>
      <p class="lines">{sentence(error.message)}</p>
      <button onClick={retry}>Try again</button>
    </Empty>
  )
}

/** Shows a query's answer, or that it is loading or has failed. */
export function Loaded<T>({
  query,
  page,
  children,
}: {
  readonly query: Query<T>
  readonly page?: boolean
  readonly children: (data: T) => ComponentChildren
}): VNode {
  if (query.data !== undefined) return <>{children(query.data)}</>
  return query.error ? <Failure error={query.error} page={page} retry={query.reload} /> : <Loading />
}

export function Notice({
  tone,
  alert,
  children,
}: {
  readonly tone: Tone
  readonly alert?: boolean
  readonly children: ComponentChildren
}): VNode {
  return (
    <div class={`notice ${tone}`} role={alert ? 'alert' : undefined}>
      {tone !== 'idle' && <Icon name={tone === 'ok' ? 'ok' : 'warning'} />}
      <div class="lines">{children}</div>
    </div>
  )
}
