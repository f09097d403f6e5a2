import type { VNode } from 'preact'
import { counted } from '../data/text.ts'
import { Editor } from '../parts/editor.tsx'
import { Icon } from '../parts/icon.tsx'
import { Empty } from '../parts/states.tsx'
import { FileButton } from './pickers.tsx'
import { SourceBar, type SourceProps } from './source-bar.tsx'
import { bytesOf, textOf, withFiles, withoutFile, withText } from './sources.ts'
import type { Check } from './use-check.ts'

export interface Cursor {
  readonly path: string
  readonly place?: { readonly line: number }
}

interface Props extends SourceProps {
  readonly cursor: Cursor
  readonly check: Check | undefined
  readonly isCurrent: boolean
}

type Problem = Check['errors'][number] & { readonly severity: 'error' | 'warning' }

function Problems({
  problems,
  check,
  isCurrent,
  change,
  show,
}: Props & { readonly problems: readonly Problem[] }): VNode {
  const errors = check?.errors.length ?? 0
  const tone = isCurrent ? (errors > 0 ? 'failed' : 'ok') : 'working'
  const verdict = [
    errors > 0 ? counted(errors, 'error') : 'The input is valid',
    ...(check?.warnings.length ? [counted(check.warnings.length, 'warning')] : []),
  ].join(', with ')
  const supply =
    (path: string) =>
    async ([file]: File[]) => {
      const bytes = file && (await bytesOf(file))
      if (bytes) change((old) => withFiles(old, [[path, bytes]]))
    }
  const create = (path: string): void => {
    change((old) => withText(old, path, ''))
    show(path)
  }
  return (
    <div class="problems">
      <p class={`status ${tone}`} role="status">
        <Icon name={tone} /> {isCurrent ? verdict : 'Checking…'}
      </p>
      <ul tabIndex={problems.length > 3 ? 0 : undefined} aria-label="Problems">
        {problems.map(({ severity, message, place }) => (
          <li class={severity === 'error' ? 'failed' : 'waiting'}>
            <span class={`tag ${severity === 'error' ? 'failed' : 'waiting'}`}>{severity}</span>{' '}
            {place && (
              <button class="link" onClick={() => show(place.file, place.line)}>
                {place.file}:{place.line}
              </button>
            )}{' '}
            {place?.path && (
              <>
                <code>{place.path}</code>:{' '}
              </>
            )}
            {message}
          </li>
        ))}
        {errors > 0 &&
          check?.missing.map((path) => (
            <li class="links">
              <code>{path}</code>
              <FileButton label="Add the file" name={`Add the file ${path}`} onPick={supply(path)} />
              <button class="small" onClick={() => create(path)}>
                Type it
              </button>
            </li>
          ))}
      </ul>
    </div>
  )
}

export function SourceEditor(props: Props): VNode {
  const { sources, stack, cursor, check, change, show } = props
  const environments = stack?.environments.filter((_, index) => !sources.removedEnvironments.includes(index)) ?? []
  const own = new Map(stack && [stack.template, ...environments, ...stack.files].map(({ path, text }) => [path, text]))
  const paths = [...new Set([sources.template, ...sources.environments, ...own.keys(), ...sources.files.keys()])]
  const path = paths.includes(cursor.path) ? cursor.path : sources.template
  const bytes = sources.files.get(path)
  const text = bytes ? textOf(bytes) : own.get(path)
  const problems: Problem[] = [
    ...(check?.errors ?? []).map((each) => ({ ...each, severity: 'error' as const })),
    ...(check?.warnings ?? []).map((each) => ({ ...each, severity: 'warning' as const })),
  ]
  const marks = problems.flatMap(({ place, severity, message }) =>
    place?.file === path ? { ...place, severity, message } : [],
  )
  const edit = (typed: string): void => {
    const isUndone = typed === own.get(path) && !sources.environments.includes(path) && !sources.chosenUrls.length
    change((old) => (isUndone ? withoutFile(old, path) : withText(old, path, typed)))
  }
  const whyNot = bytes
    ? 'It is not UTF-8 text.'
    : own.has(path)
      ? 'It may hold secrets, so it stays as it is.'
      : 'It has not been loaded.'
  return (
    <section class="card source" aria-label="Files">
      <SourceBar {...props} />
      <div class="tabs" role="group" aria-label="The file to edit">
        {paths.map((each) => (
          <button key={each} aria-pressed={each === path} onClick={() => show(each)}>
            {each.replace(/^https?:.*\//, '…/')}
            {own.has(each) && sources.files.has(each) && <span class="count">edited</span>}
            {check?.errors.some(({ place }) => place?.file === each) && <span class="tag failed">error</span>}
          </button>
        ))}
      </div>
      {text === undefined ? (
        <Empty title="This file is not shown">{whyNot}</Empty>
      ) : (
        <Editor
          key={`${sources.loads} ${path}`}
          path={path}
          text={text}
          marks={marks}
          place={cursor.place}
          onChange={edit}
        />
      )}
      <Problems {...props} problems={problems} />
    </section>
  )
}
