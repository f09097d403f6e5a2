import type { VNode } from 'preact'
import type { LiveView } from '../../cli/dashboard/tasks/stack.ts'
import { duration } from '../../cli/terminal/time.ts'
import { type OutputOf, useTask, useTicks } from '../data/tasks.ts'
import { useParameter } from '../data/urls.ts'
import { Filters } from '../parts/search.tsx'
import { Empty, Loaded } from '../parts/states.tsx'
import { inWords, toneOf } from '../parts/status.tsx'
import { type Column, Table } from '../parts/table.tsx'
import { pathCell } from './resource-table.tsx'

type Span = OutputOf<'timeline'>['spans'][number]

function Chart({ spans, critical }: OutputOf<'timeline'>): VNode {
  const [[show], [selected]] = [useParameter('show'), useParameter('resource')]
  const first = spans[0]?.start ?? 0
  const total = spans.reduce((most, { end }) => Math.max(most, end - first), 1)
  const onPath = new Set(critical)
  const bar = ({ path, status, start, end }: Span): VNode => {
    const label = `${inWords(status)}, from ${duration(start - first)}${onPath.has(path) ? ', on the critical path' : ''}`
    const style = { marginLeft: `${(99.5 * (start - first)) / total}%`, width: `${(99.5 * (end - start)) / total}%` }
    return (
      <span
        class={`span ${toneOf(status)} ${onPath.has(path) ? 'critical' : ''}`}
        style={style}
        role="img"
        aria-label={label}
        title={label}
      />
    )
  }
  const columns: Column<Span>[] = [
    { title: 'Resource', width: '28%', cell: pathCell },
    { title: 'Took', width: '72px', cell: ({ start, end }) => duration(end - start) },
    { title: `0 to ${duration(total)}`, cell: bar },
  ]
  const rows = show === 'critical' ? spans.filter(({ path }) => onPath.has(path)) : spans
  return (
    <>
      <div class="toolbar">
        <Filters
          choices={[
            ['', 'The last operation', spans.length],
            ['critical', 'Critical path', critical.length],
          ]}
        />
        {critical.length > 0 && (
          <span class="muted">The strong bars are the critical path: each of them delayed the next.</span>
        )}
      </div>
      <Table label="Timeline" columns={columns} rows={rows} keyOf={({ path }) => path} selected={selected} />
    </>
  )
}

export function Timeline({ view: { summary } }: { readonly view: LiveView }): VNode {
  const { namespace, name, version, phase } = summary
  const ticks = useTicks(2000)
  const query = useTask('timeline', { namespace, name }, `${version} ${phase === 'reconciling' && ticks}`)
  return (
    <Loaded query={query}>
      {(data) =>
        data.spans.length > 0 ? <Chart {...data} /> : <Empty title="No operation has worked on a resource yet" />
      }
    </Loaded>
  )
}
