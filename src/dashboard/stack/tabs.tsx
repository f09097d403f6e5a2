import type { VNode } from 'preact'
import type { LiveView } from '../../cli/dashboard/tasks/stack.ts'
import { useTask } from '../data/tasks.ts'
import { matcher } from '../data/text.ts'
import { useParameter } from '../data/urls.ts'
import { Graph } from '../graph/graph.tsx'
import { Search } from '../parts/search.tsx'
import { Empty, Loaded, Notice } from '../parts/states.tsx'
import { Values } from '../parts/values.tsx'
import { type Act, LABELS } from './actions.tsx'
import { DriftList } from './drift.tsx'
import { EventList } from './events.tsx'
import { Files } from './files.tsx'
import { ResourceTable } from './resource-table.tsx'
import { Snapshots } from './snapshots.tsx'
import { Timeline } from './timeline.tsx'

interface TabProps {
  readonly view: LiveView
  readonly act: Act
}

interface Tab {
  readonly label: string
  readonly Content: (props: TabProps) => VNode
  readonly count?: (view: LiveView) => number
}

function Events({ view: { summary } }: TabProps): VNode {
  const { namespace, name, version } = summary
  const matches = matcher(useParameter('q')[0])
  return (
    <>
      <div class="toolbar">
        <Search label="Search events" />
      </div>
      <Loaded query={useTask('events', { namespace, name }, version)}>
        {(events) => {
          const found = events.filter(({ path, status, reason }) => matches(path, status, reason))
          return found.length > 0 ? (
            <div class="card">
              <EventList events={found} />
            </div>
          ) : (
            <Empty title={events.length > 0 ? 'No event matches' : 'There are no events yet'} />
          )
        }}
      </Loaded>
    </>
  )
}

function Outputs({ view: { outputs } }: TabProps): VNode {
  if (outputs.length === 0)
    return <Empty title="The stack has no outputs">They are read when an operation completes.</Empty>
  return (
    <>
      {outputs.map(
        ({ key, error }) =>
          error && (
            <Notice tone="failed">
              <b>{key}</b>: {error}
            </Notice>
          ),
      )}
      <div class="card">
        <Values values={outputs.map(({ key, text }) => [key, text])} />
      </div>
    </>
  )
}

function Parameters({ view: { summary } }: TabProps): VNode {
  const { namespace, name, version } = summary
  return (
    <Loaded query={useTask('parameters', { namespace, name }, version)}>
      {(values) => {
        if (!values)
          return (
            <Empty title="The parameters are not shown">
              Only the template tells which are hidden, and it cannot be read.
            </Empty>
          )
        return values.length > 0 ? (
          <div class="card">
            <Values values={values} />
          </div>
        ) : (
          <Empty title="The template has no parameters" />
        )
      }}
    </Loaded>
  )
}

function Drift({ view: { drift, driftMessage }, act }: TabProps): VNode {
  const check = <button onClick={() => act({ kind: 'check' })}>{LABELS.check} now</button>
  if (drift.length > 0)
    return (
      <div class="card">
        <DriftList drift={drift} />
      </div>
    )
  return (
    <Empty
      title={driftMessage === undefined ? 'The stack has not been compared with the cloud yet' : 'No drift was found'}
    >
      <p>{driftMessage}</p>
      {check}
    </Empty>
  )
}

/** By the last step of their URLs. */
export const TABS = new Map<string, Tab>([
  ['', { label: 'Overview', Content: Graph }],
  [
    'resources',
    {
      label: 'Resources',
      Content: ({ view }) => <ResourceTable resources={view.resources} />,
      count: ({ resources }) => resources.length,
    },
  ],
  ['timeline', { label: 'Timeline', Content: Timeline }],
  ['events', { label: 'Events', Content: Events }],
  ['outputs', { label: 'Outputs', Content: Outputs, count: ({ outputs }) => outputs.length }],
  ['parameters', { label: 'Parameters', Content: Parameters }],
  ['drift', { label: 'Drift', Content: Drift, count: ({ drift }) => drift.length }],
  ['snapshots', { label: 'Snapshots', Content: Snapshots, count: ({ snapshots }) => snapshots.length }],
  ['files', { label: 'Files', Content: Files }],
])
