import type { VNode } from 'preact'
import { useMemo } from 'preact/hooks'
import { Link } from 'wouter-preact'
import type { StackSummary } from '../../cli/dashboard/session/summary.ts'
import { feed, keyOf } from '../data/feed.ts'
import { useStore } from '../data/store.ts'
import { matcher, sentence } from '../data/text.ts'
import { stackUrl, useParameter, useTitle } from '../data/urls.ts'
import { Icon } from '../parts/icon.tsx'
import { Filters, Search } from '../parts/search.tsx'
import { Empty, Loading } from '../parts/states.tsx'
import { Progress, StackBadge, type Tone, toneOfStack } from '../parts/status.tsx'
import { type Column, Table } from '../parts/table.tsx'
import { Age } from '../parts/values.tsx'

const FILTERS: readonly (readonly [value: string, label: string, test: (stack: StackSummary) => boolean])[] = [
  ['', 'All', () => true],
  ['failed', 'Failed', (stack) => toneOfStack(stack) === 'failed'],
  ['waiting', 'Waiting for a person', (stack) => toneOfStack(stack) === 'waiting'],
  ['working', 'In progress', (stack) => toneOfStack(stack) === 'working'],
  ['drifted', 'Drifted', ({ drifted }) => Boolean(drifted)],
  ['ready', 'Ready', ({ phase }) => phase === 'ready'],
  ['abandoned', 'Abandoned', ({ phase }) => phase === 'abandoned'],
]

const URGENCY: Record<Tone, number> = { failed: 0, waiting: 0, working: 1, ok: 1, idle: 1 }
const collator = new Intl.Collator('en', { numeric: true })

const ORDERS = new Map<string, readonly [label: string, compare: (a: StackSummary, b: StackSummary) => number]>([
  ['', ['Needs attention first', (a, b) => URGENCY[toneOfStack(a)] - URGENCY[toneOfStack(b)]]],
  ['name', ['By name', () => 0]],
  [
    'updated',
    ['Last changed first', (a, b) => (b.updated ?? b.created ?? '').localeCompare(a.updated ?? a.created ?? '')],
  ],
])

function situationOf({ losesData, drifted, managedBy, message, phase }: StackSummary): VNode {
  return (
    <span class="line">
      {losesData && <span class="tag failed">Data loss</span>}
      {Boolean(drifted) && <span class="tag waiting">{drifted} drifted</span>}
      {managedBy && <span class="tag idle">{managedBy}</span>}
      <span class="clip muted" title={message}>
        {phase !== 'ready' && message.replaceAll(/ [0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/g, ' …')}
      </span>
    </span>
  )
}

const COLUMNS: readonly Column<StackSummary>[] = [
  {
    title: 'Name',
    width: '16%',
    cell: (stack) => (
      <Link class="row-link" href={stackUrl(stack)} title={keyOf(stack)}>
        {stack.name}
      </Link>
    ),
  },
  { title: 'Namespace', width: '10%', cell: ({ namespace }) => namespace },
  { title: 'State', width: '14%', cell: (stack) => <StackBadge stack={stack} /> },
  { title: 'Resources', width: '11%', optional: true, cell: (stack) => <Progress stack={stack} /> },
  { title: 'Situation', width: '41%', optional: true, cell: situationOf },
  { title: 'Changed', width: '8%', optional: true, cell: ({ updated, created }) => <Age time={updated ?? created} /> },
]

function Stacks({ stacks }: { readonly stacks: readonly StackSummary[] }): VNode {
  const [[search], [show]] = [useParameter('q'), useParameter('show')]
  const [namespace, setNamespace] = useParameter('namespace')
  const [order, setOrder] = useParameter('order')
  const matches = matcher(search)
  const found = stacks.filter(
    (stack) =>
      (namespace === '' || stack.namespace === namespace) &&
      matches(keyOf(stack), stack.status, stack.state, stack.message, stack.id, stack.managedBy, ...(stack.tags ?? [])),
  )
  const rows = found
    .filter(FILTERS.find(([value]) => value === show)?.[2] ?? Boolean)
    .toSorted(ORDERS.get(order)?.[1] ?? (() => 0))
  const namespaces = [...new Set([namespace, ...stacks.map((stack) => stack.namespace)])].filter(Boolean).toSorted()
  return (
    <>
      <div class="toolbar">
        <Search label="Search stacks" />
        <Filters choices={FILTERS.map(([value, label, test]) => [value, label, found.filter(test).length])} />
        <span class="grow" />
        <select aria-label="Namespace" value={namespace} onChange={(event) => setNamespace(event.currentTarget.value)}>
          <option value="">All namespaces</option>
          {namespaces.map((each) => (
            <option value={each}>{each}</option>
          ))}
        </select>
        <select aria-label="Order" value={order} onChange={(event) => setOrder(event.currentTarget.value)}>
          {[...ORDERS].map(([value, [label]]) => (
            <option value={value}>{label}</option>
          ))}
        </select>
      </div>
      {rows.length > 0 ? (
        <Table label="Stacks" columns={COLUMNS} rows={rows} keyOf={keyOf} />
      ) : (
        <Empty title="No stack matches">
          <Link href="/">Show all stacks</Link>
        </Empty>
      )}
    </>
  )
}

function Body(): VNode {
  const { state, stacks, lost } = useStore(feed)
  const sorted = useMemo(
    () =>
      [...stacks.values()].toSorted(
        (a, b) => collator.compare(a.name, b.name) || collator.compare(a.namespace, b.namespace),
      ),
    [stacks],
  )
  if (sorted.length > 0)
    return (
      <>
        <Stacks stacks={sorted} />
        {!state?.listed && <Loading text="Loading more…" />}
      </>
    )
  if (state?.listed) {
    return (
      <Empty title="There are no stacks yet">
        <Link href="/create">Create one from a template</Link>, or apply a HeatStack with kubectl. It appears here at
        once.
      </Empty>
    )
  }
  if (!state?.problem) return lost ? <Empty title="The stacks cannot be listed" /> : <Loading />
  return (
    <Empty title={state.problem.forbidden ? 'You may not list stacks' : 'The stacks cannot be listed'}>
      <p>{sentence(state.problem.message)}</p>
      <p>
        {state.problem.forbidden
          ? 'If you have rights in another namespace, start the dashboard with -n and its name.'
          : 'The dashboard keeps trying.'}
      </p>
    </Empty>
  )
}

export function StackList(): VNode {
  useTitle('Stacks')
  return (
    <div class="page">
      <div class="heading">
        <h1>Stacks</h1>
        <span class="grow" />
        <Link class="button primary" href="/create">
          <Icon name="plus" /> Create stack
        </Link>
      </div>
      <Body />
    </div>
  )
}
