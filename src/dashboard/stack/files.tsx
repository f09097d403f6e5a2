import type { VNode } from 'preact'
import { useMemo } from 'preact/hooks'
import { Link } from 'wouter-preact'
import type { ShownFile } from '../../cli/dashboard/tasks/files.ts'
import type { LiveView } from '../../cli/dashboard/tasks/stack.ts'
import { useTask } from '../data/tasks.ts'
import { stackUrl, useParameter } from '../data/urls.ts'
import { CopyButton } from '../parts/copy.tsx'
import { Editor } from '../parts/editor.tsx'
import { Empty, Loaded, Notice } from '../parts/states.tsx'

function Browser({ view, files }: { readonly view: LiveView; readonly files: readonly ShownFile[] }): VNode {
  const [[wanted], [line]] = [useParameter('file'), useParameter('line')]
  const file = files.findLast(({ path }) => path === wanted) ?? files[0]
  const place = useMemo(() => (Number(line) >= 1 ? { line: Math.floor(Number(line)) } : undefined), [wanted, line])
  if (!file) return <Empty title="The files cannot be read">Its sources are missing, or you may not read them.</Empty>
  const { source, message = '' } = view.diagnosis.cause ?? {}
  const marks = source?.file === file.path ? [{ ...source, severity: 'error' as const, message }] : []
  return (
    <div class="master">
      <nav class="card index" aria-label="Files">
        {files.map((each) => (
          <Link
            href={stackUrl(view.summary, 'files', { file: each.path })}
            aria-current={each === file ? 'page' : undefined}
          >
            {each.path} {each.role !== 'file' && <small class="muted">{each.role}</small>}
          </Link>
        ))}
      </nav>
      <section class="card source" aria-label={file.path}>
        <div class="bar">
          <h2 class="clip">{file.path}</h2>
          <span class="grow" />
          {file.text !== undefined && <CopyButton text={file.text} what="the file" />}
        </div>
        {file.note && <Notice tone="idle">{file.note}</Notice>}
        {file.text !== undefined && (
          <Editor key={file.path + file.text} path={file.path} text={file.text} marks={marks} place={place} />
        )}
      </section>
    </div>
  )
}

export function Files({ view }: { readonly view: LiveView }): VNode {
  const { namespace, name, version } = view.summary
  return (
    <Loaded query={useTask('files', { namespace, name }, version)}>
      {(files) => <Browser view={view} files={files} />}
    </Loaded>
  )
}
