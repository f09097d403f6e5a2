import type { VNode } from 'preact'
import { useEffect, useRef } from 'preact/hooks'
import { Link } from 'wouter-preact'
import type { NamedText } from '../../cli/dashboard/session/values.ts'
import type { LiveView, ResourceNode } from '../../cli/dashboard/tasks/stack.ts'
import { isWithin } from '../../engine/model/path.ts'
import { useTask } from '../data/tasks.ts'
import { sentence } from '../data/text.ts'
import { useParameter } from '../data/urls.ts'
import { Icon } from '../parts/icon.tsx'
import { Loaded, Notice } from '../parts/states.tsx'
import { Status, toneOf } from '../parts/status.tsx'
import { Values } from '../parts/values.tsx'
import { type Act, LABELS } from './actions.tsx'
import { DriftList } from './drift.tsx'
import { EventList } from './events.tsx'
import { ResourceLinks } from './root-cause.tsx'

interface Props {
  readonly view: LiveView
  readonly act: Act
}

function Section({ title, values }: { readonly title: string; readonly values: readonly NamedText[] }): VNode | null {
  return values.length > 0 ? (
    <>
      <h3>{title}</h3>
      <Values values={values} />
    </>
  ) : null
}

function Details({ view, act, resource }: Props & { readonly resource: ResourceNode }): VNode {
  const { path, type, status, reason, physicalId, requires = [] } = resource
  const { namespace, name, version } = view.summary
  const exists = status !== 'NOT_STARTED'
  const stored = useTask('resource', { namespace, name, path }, version)
  const attributes = useTask(
    'resourceAttributes',
    physicalId ? { namespace, name, path } : undefined,
    `${status} ${physicalId} ${view.summary.updated}`,
  )
  const { builtinType, created, updated, ownership, deletionPolicy } = stored.data ?? {}
  const facts = {
    Id: physicalId,
    Created: created,
    Updated: updated,
    Ownership: ownership,
    'Deletion policy': deletionPolicy,
  }
  const drift = view.drift.filter((row) => isWithin(row.path, path))
  const button = (kind: 'mark-unhealthy' | 'mark-healthy' | 'clear-hook'): VNode => (
    <button class="small" onClick={() => act({ kind, subject: path })}>
      {LABELS[kind]}
    </button>
  )
  return (
    <>
      <div class="links">
        <Status status={status} />
        {builtinType === type ? (
          <Link href={`/resource-types/${type}`}>{type}</Link>
        ) : (
          <span class="muted">{type}</span>
        )}
      </div>
      {reason && toneOf(status) !== 'ok' && (
        <Notice tone={toneOf(status) === 'failed' ? 'failed' : 'idle'}>{reason}</Notice>
      )}
      <div class="links">
        {view.hooks.some((hook) => hook.path === path) && button('clear-hook')}
        {exists && button('mark-unhealthy')}
        {toneOf(status) === 'failed' && button('mark-healthy')}
      </div>
      <Values values={Object.entries(facts).flatMap(([label, text]) => (text ? [[label, text] as const] : []))} />
      <ResourceLinks label="Needs:" paths={requires} />
      <ResourceLinks
        label="Needed by:"
        paths={view.resources.filter((other) => other.requires?.includes(path)).map((other) => other.path)}
      />
      {drift.length > 0 && (
        <>
          <h3>Drift</h3>
          <DriftList drift={drift} />
        </>
      )}
      <Loaded query={stored}>
        {({ properties, ids, events }) => (
          <>
            <Section title="Properties" values={properties} />
            <Section title="Ids of the names in them" values={ids} />
            {physicalId && (
              <Loaded query={attributes}>
                {({ values, notes }) => (
                  <>
                    <Section title="Attributes" values={values} />
                    {notes.map((note) => (
                      <p class="muted">{sentence(note)}</p>
                    ))}
                  </>
                )}
              </Loaded>
            )}
            {events.length > 0 && <h3>Events</h3>}
            <EventList events={events} own={path} />
          </>
        )}
      </Loaded>
    </>
  )
}

/** The resource that the URL names. It takes the focus, and gives it back when it closes. */
export function ResourcePanel({ view, act }: Props): VNode {
  const [path, select] = useParameter('resource')
  const panel = useRef<HTMLElement>(null)
  const opener = useRef<Element | null>(null)
  useEffect(() => {
    if (!panel.current?.contains(document.activeElement)) opener.current = document.activeElement
    panel.current?.focus()
  }, [path])
  const close = (): void => {
    if (opener.current instanceof HTMLElement) opener.current.focus()
    select('')
  }
  useEffect(() => {
    const onKey = ({ key, target }: KeyboardEvent): void => {
      const hasOwnEscape = target instanceof Element && target.closest('dialog, input, .menu, .editor')
      if (key === 'Escape' && !hasOwnEscape) close()
    }
    addEventListener('keydown', onKey)
    return () => removeEventListener('keydown', onKey)
  }, [])
  const resource = view.resources.find((each) => each.path === path)
  return (
    <section class="card panel" aria-label={`Resource ${path}`} ref={panel} tabIndex={-1}>
      <h2>
        <span class="lines">{path}</span>
        <span class="grow" />
        <button class="plain" aria-label="Close" title="Close (Esc)" onClick={close}>
          <Icon name="close" />
        </button>
      </h2>
      {resource ? (
        <Details key={path} view={view} act={act} resource={resource} />
      ) : (
        <p>The stack has no such resource now.</p>
      )}
    </section>
  )
}
