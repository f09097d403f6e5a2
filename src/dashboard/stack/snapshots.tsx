import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import type { LiveView } from '../../cli/dashboard/tasks/stack.ts'
import { Empty } from '../parts/states.tsx'
import { Status } from '../parts/status.tsx'
import { Age } from '../parts/values.tsx'
import { type Act, LABELS } from './actions.tsx'
import { ResourceLinks } from './root-cause.tsx'

export function Snapshots({ view: { snapshots }, act }: { readonly view: LiveView; readonly act: Act }): VNode {
  const [newName, setNewName] = useState('')
  const take = (event: Event): void => {
    event.preventDefault()
    act({ kind: 'snapshot', subject: newName.trim() })
    setNewName('')
  }
  return (
    <>
      <form class="toolbar" onSubmit={take}>
        <input
          required
          aria-label="Name of the new snapshot"
          placeholder="Name"
          value={newName}
          onInput={(event) => setNewName(event.currentTarget.value)}
        />
        <button>{LABELS.snapshot}</button>
      </form>
      {snapshots.length === 0 && (
        <Empty title="The stack has no snapshots">
          A snapshot keeps its input, and a copy of its disks in the cloud.
        </Empty>
      )}
      {snapshots.map(({ name, status, time, reason, paths = [] }) => (
        <section class="card" key={name}>
          <h2>{name}</h2>
          <div class="links">
            <Status status={status} />
            <Age time={time} />
            <span class="grow" />
            <button class="small" onClick={() => act({ kind: 'restore', subject: name })}>
              {LABELS.restore}
            </button>
            <button class="small" onClick={() => act({ kind: 'delete-snapshot', subject: name })}>
              {LABELS['delete-snapshot']}
            </button>
          </div>
          {reason && <p>{reason}</p>}
          <ResourceLinks label="Has the disks of:" paths={paths} />
        </section>
      ))}
    </>
  )
}
