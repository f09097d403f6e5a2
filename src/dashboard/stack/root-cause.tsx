import type { VNode } from 'preact'
import { Link } from 'wouter-preact'
import type { LiveView } from '../../cli/dashboard/tasks/stack.ts'
import { stackUrl, urlWith } from '../data/urls.ts'
import { Icon } from '../parts/icon.tsx'
import { Paged } from '../parts/values.tsx'

export function ResourceLink({ path }: { readonly path: string }): VNode {
  return <Link href={urlWith('resource', path)}>{path}</Link>
}

export function ResourceLinks({
  label,
  paths,
}: {
  readonly label: string
  readonly paths: readonly string[]
}): VNode | null {
  return paths.length > 0 ? (
    <div class="links">
      <span class="muted">{label}</span>
      <Paged items={paths} size={8}>
        {(shown) => shown.map((path) => <ResourceLink path={path} />)}
      </Paged>
    </div>
  ) : null
}

export function RootCause({ view }: { readonly view: LiveView }): VNode | null {
  const { cause, alsoFailed, neverStarted } = view.diagnosis
  if (!cause) return null
  const { path, type, message, hint, category, requestId, excerpt, source, blockedBy = [] } = cause
  const place = excerpt ?? source
  const indent = Math.min(...(excerpt?.lines ?? []).map(({ text }) => text.search(/\S/)).filter((at) => at >= 0))
  return (
    <section class="card attention failed">
      <h2>
        <Icon name="failed" /> Root cause
        <span class="grow" />
        <span class="tag failed" title={view.fault}>
          {category}
        </span>
      </h2>
      {path && (
        <p class="subject">
          <ResourceLink path={path} /> <span class="muted">{type}</span>
        </p>
      )}
      <blockquote class="lines">{message}</blockquote>
      <p class="muted">
        Fault: {view.fault}. {view.diagnosis.waysOut.length === 0 && hint}
        {requestId && (
          <>
            {' '}
            Request <code>{requestId}</code>
          </>
        )}
      </p>
      {place && (
        <figure class="excerpt">
          <figcaption>
            <Link href={stackUrl(view.summary, 'files', { file: place.file, line: `${place.line}` })}>
              {place.file}:{place.line}
            </Link>
            {cause.chain
              .slice(0, -1)
              .toReversed()
              .map(({ at }) => at && <span class="muted"> from {at}</span>)}
          </figcaption>
          {excerpt && (
            <pre>
              {excerpt.lines.map(({ number, text }) => (
                <span class={number === excerpt.line ? 'failing' : undefined} data-line={number}>
                  {text.slice(indent)}
                </span>
              ))}
            </pre>
          )}
        </figure>
      )}
      {hint && view.diagnosis.waysOut.length > 0 && !/annotation/.test(hint) && <p>{hint}</p>}
      {blockedBy.map((blocker) => (
        <p>
          Blocked by {blocker.type} <code>{blocker.id}</code>
        </p>
      ))}
      <ResourceLinks label="Also failed:" paths={alsoFailed.map((each) => each.path)} />
      <ResourceLinks label="Never started:" paths={neverStarted} />
    </section>
  )
}
