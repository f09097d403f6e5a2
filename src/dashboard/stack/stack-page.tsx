import type { ComponentChildren, VNode } from 'preact'
import { useEffect } from 'preact/hooks'
import { Link } from 'wouter-preact'
import type { StackSummary } from '../../cli/dashboard/session/summary.ts'
import type { AbandonedView, LiveView } from '../../cli/dashboard/tasks/stack.ts'
import { feed, isInterrupted, keyOf } from '../data/feed.ts'
import { useStore } from '../data/store.ts'
import { useTask, useTicks } from '../data/tasks.ts'
import { sentence } from '../data/text.ts'
import { type StackName, stackUrl, useParameter, useTitle } from '../data/urls.ts'
import { Empty, Failure, Loading, Notice } from '../parts/states.tsx'
import { Progress, StackBadge } from '../parts/status.tsx'
import { ActionBar } from './action-bar.tsx'
import { useActions } from './actions.tsx'
import { ResourcePanel } from './resource-panel.tsx'
import { ResourceTable } from './resource-table.tsx'
import { Situation } from './situation.tsx'
import { TABS } from './tabs.tsx'

const OPERATOR_MILLIS = 20_000
/** For a stack that the list does not have, such as one that the user may get and not watch. */
const POLL_MILLIS = 5000

function Heading({
  summary,
  children,
}: {
  readonly summary: StackSummary
  readonly children: ComponentChildren
}): VNode {
  return (
    <div class="heading">
      <h1>
        <Link href={`/?namespace=${summary.namespace}`}>{summary.namespace}</Link> <span class="muted">/</span>{' '}
        {summary.name}
      </h1>
      <span role="status">
        <StackBadge stack={summary} />
      </span>
      <Progress stack={summary} />
      {summary.managedBy && <span class="tag idle">Managed by {summary.managedBy}</span>}
      <span class="grow" />
      {children}
    </div>
  )
}

function Abandoned({ view: { summary, resources } }: { readonly view: AbandonedView }): VNode {
  const [act, dialog] = useActions(summary, '')
  return (
    <div class="page">
      <Heading summary={summary}>
        <button onClick={() => act({ kind: 'delete' })}>Delete</button>
      </Heading>
      <Notice tone="waiting">{summary.message} A new stack of this name, in the same cloud, takes them back.</Notice>
      <ResourceTable resources={resources} unlinked />
      {dialog}
    </div>
  )
}

function Live({
  view,
  tab,
  outdated,
}: {
  readonly view: LiveView
  readonly tab: string
  readonly outdated?: string
}): VNode {
  const { summary, diagnosis } = view
  const { namespace, name } = summary
  const [act, dialog] = useActions(summary, view.uid)
  const [selected] = useParameter('resource')
  const absence = useTask('operatorAbsence', { namespace, name }, useTicks(OPERATOR_MILLIS)).data?.sign
  const Content = TABS.get(tab)?.Content
  const panel = selected !== '' && <ResourcePanel view={view} act={act} />
  return (
    <div class="page">
      <Heading summary={summary}>
        <ActionBar view={view} act={act} />
      </Heading>
      {outdated && (
        <Notice tone="waiting" alert>
          This page is out of date: {outdated}
        </Notice>
      )}
      {absence && (
        <Notice tone="failed">
          <strong>No operator is running:</strong> {absence}. The status may be out of date, and no action takes effect.
        </Notice>
      )}
      {view.plan && summary.state === 'AwaitingApproval' && (tab !== '' || panel) && (
        <Notice tone="waiting">
          A plan awaits approval. <Link href={stackUrl(summary)}>Read the plan</Link>
        </Notice>
      )}
      {diagnosis.leftOut.map((note) => (
        <Notice tone="idle">{note}</Notice>
      ))}
      <nav class="tabs" aria-label="Parts of the stack">
        {[...TABS].map(([step, { label, count }]) => (
          <Link href={stackUrl(summary, step)} aria-current={step === tab ? 'page' : undefined}>
            {label} {Boolean(count?.(view)) && <span class="count">{count?.(view).toLocaleString('en')}</span>}
          </Link>
        ))}
      </nav>
      <div class="split">
        {tab === '' && <div class="column side">{panel || <Situation view={view} act={act} />}</div>}
        <div class="column" key={tab}>
          {Content ? <Content view={view} act={act} /> : <Empty title="A stack has no such page" />}
        </div>
        {tab !== '' && panel && <div class="column side">{panel}</div>}
      </div>
      {dialog}
    </div>
  )
}

export function StackPage({ namespace, name, tab = '' }: StackName & { readonly tab?: string }): VNode {
  const current = useStore(feed)
  const { stacks, state, lost } = current
  const ticks = useTicks(POLL_MILLIS)
  const row = state?.problem || lost ? undefined : stacks.get(keyOf({ namespace, name }))
  const { data, error, reload } = useTask(
    'stack',
    { namespace, name },
    row?.version ?? ticks,
    ({ summary }) => summary.version,
  )
  useEffect(() => error && reload(), [ticks])
  useTitle([TABS.get(tab)?.label, name].slice(tab === '' ? 1 : 0).join(' · '))
  if (data && error?.status === 404) {
    return (
      <Empty page title={`${name} has been deleted`}>
        <Link href="/">Go to the stacks</Link>
      </Empty>
    )
  }
  if (!data) return error ? <Failure page error={error} retry={reload} /> : <Loading />
  const outdated = error && !lost && !isInterrupted(current) ? sentence(error.message) : undefined
  return data.kind === 'live' ? <Live view={data} tab={tab} outdated={outdated} /> : <Abandoned view={data} />
}
