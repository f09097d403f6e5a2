import type { VNode } from 'preact'
import { Link } from 'wouter-preact'
import type { ResourceNode } from '../../cli/dashboard/tasks/stack.ts'
import { matcher } from '../data/text.ts'
import { urlWith, useParameter } from '../data/urls.ts'
import { Filters, Search } from '../parts/search.tsx'
import { Empty } from '../parts/states.tsx'
import { Status, toneOf } from '../parts/status.tsx'
import { type Column, Table } from '../parts/table.tsx'

const FILTERS: readonly (readonly [value: string, label: string, test: (resource: ResourceNode) => boolean])[] = [
  ['', 'All', () => true],
  ['failed', 'Failed', ({ status }) => toneOf(status) === 'failed'],
  ['working', 'In progress', ({ status }) => toneOf(status) === 'working'],
  ['unstarted', 'Not started', ({ status }) => toneOf(status) === 'idle'],
  ['drifted', 'Drifted', ({ drift }) => drift !== undefined],
]

export function pathCell({ path }: { readonly path: string }): VNode {
  const start = path.lastIndexOf('/') + 1
  return (
    <Link class="row-link" href={urlWith('resource', path)} title={path}>
      <span class="muted">{path.slice(0, start)}</span>
      {path.slice(start)}
    </Link>
  )
}

const COLUMNS: readonly Column<ResourceNode>[] = [
  { title: 'Type', width: '22%', optional: true, cell: ({ type }) => type },
  {
    title: 'Status',
    width: '20%',
    cell: ({ status, drift, reason }) => (
      <span class="line" title={reason}>
        <Status status={status} />
        {drift && <span class="tag waiting">{drift}</span>}
      </span>
    ),
  },
  { title: 'Id', width: '30%', optional: true, cell: ({ physicalId }) => <code class="muted">{physicalId}</code> },
]

/** `unlinked` is for a stack whose resources have no panel. */
export function ResourceTable({
  resources,
  unlinked,
}: {
  readonly resources: readonly ResourceNode[]
  readonly unlinked?: boolean
}): VNode {
  const [[search], [show], [selected]] = [useParameter('q'), useParameter('show'), useParameter('resource')]
  const matches = matcher(search)
  const found = resources.filter(({ path, type, status, physicalId }) => matches(path, type, status, physicalId))
  const rows = found.filter(FILTERS.find(([value]) => value === show)?.[2] ?? Boolean)
  const first: Column<ResourceNode> = {
    title: 'Resource',
    width: '28%',
    cell: unlinked ? ({ path }) => path : pathCell,
  }
  return (
    <>
      <div class="toolbar">
        <Search label="Search by path, type or id" />
        <Filters choices={FILTERS.map(([value, label, test]) => [value, label, found.filter(test).length])} />
      </div>
      {rows.length > 0 ? (
        <Table
          label="Resources"
          columns={[first, ...COLUMNS]}
          rows={rows}
          keyOf={({ path }) => path}
          selected={selected}
        />
      ) : (
        <Empty title={resources.length > 0 ? 'No resource matches' : 'The stack has no resources'} />
      )}
    </>
  )
}
