import type { VNode } from 'preact'
import type { OutputOf } from '../data/tasks.ts'
import { Icon } from '../parts/icon.tsx'
import { FileButton, UrlButton } from './pickers.tsx'
import {
  bytesOf,
  looksLikeDocument,
  opening,
  readFrom,
  type Sources,
  withFiles,
  withTemplate,
  withText,
} from './sources.ts'

export interface SourceProps {
  readonly sources: Sources
  readonly change: (edit: (sources: Sources) => Sources) => void
  /** The stack that is being updated. */
  readonly stack: OutputOf<'openDraft'> | undefined
  /** Shows a file in the editor. The empty path is the template. */
  readonly show: (path: string, line?: number) => void
}

function Chip({ path, onRemove }: { readonly path: string; readonly onRemove: () => void }): VNode {
  return (
    <span class="tag idle chip">
      <span class="clip">{path}</span>
      <button class="plain" aria-label={`Remove the environment ${path}`} onClick={onRemove}>
        <Icon name="close" />
      </button>
    </span>
  )
}

/** Chooses the template and the environments. */
export function SourceBar({ sources, change, stack, show }: SourceProps): VNode {
  const { template, environments, removedEnvironments, folder } = sources
  const documents = [...folder.keys()].filter(looksLikeDocument).toSorted()
  const setTemplate = (edit: (old: Sources) => Sources): void => {
    change(edit)
    show('')
  }
  const open = async (files: File[]): Promise<void> =>
    setTemplate(await opening(files, stack ? [stack.template, ...stack.files] : []))
  const addEnvironment = (path: string, edit = (old: Sources): Sources => old): void => {
    change((old) => ({
      ...edit(old),
      environments: [...old.environments.filter((each) => each !== path), path],
      loads: old.loads + 1,
    }))
    show(path)
  }
  const freePath = (name: string): string => {
    const taken = [template, ...environments, ...(stack?.environments ?? []).map(({ path }) => path)]
    return taken.includes(name) ? freePath(`more-${name}`) : name
  }
  const addFiles = async (files: File[]): Promise<void> => {
    for (const file of files) {
      const [path, bytes] = [file.name === template ? freePath(file.name) : file.name, await bytesOf(file)]
      addEnvironment(path, (old) => withFiles(old, [[path, bytes]]))
    }
  }
  const typeOne = (): void => {
    const path = freePath('environment.yaml')
    addEnvironment(path, (old) => withText(old, path, 'parameters:\n'))
  }
  const remove = (path: string): void => {
    change((old) => ({
      ...old,
      environments: old.environments.filter((each) => each !== path),
      files: new Map([...old.files].filter(([each]) => each !== path)),
    }))
  }
  const chooseTemplate = async (path: string): Promise<void> => {
    const files = await readFrom(folder, [path])
    setTemplate((old) => ({ ...withFiles(old, files), template: path }))
  }
  return (
    <div class="source-bar">
      <b>Template</b>
      <div class="links">
        {documents.length > 1 ? (
          <select
            aria-label="The root template"
            value={template}
            onChange={(event) => void chooseTemplate(event.currentTarget.value)}
          >
            {documents.map((path) => (
              <option value={path}>{path}</option>
            ))}
          </select>
        ) : (
          <span class="tag idle chip">
            <span class="clip">{template}</span>
          </span>
        )}
        <span class="muted">Type below, or open a</span>
        <FileButton label="File" name="Template from a file" onPick={open} />
        <FileButton label="Folder" name="Template from a folder" folder onPick={open} />
        <UrlButton name="Template from a URL" onPick={(url) => setTemplate((old) => withTemplate(old, url, []))} />
      </div>
      <b>Environments</b>
      <div class="links">
        {stack?.environments.map(
          ({ path }, index) =>
            !removedEnvironments.includes(index) && (
              <Chip
                path={path}
                onRemove={() => change((old) => ({ ...old, removedEnvironments: [...old.removedEnvironments, index] }))}
              />
            ),
        )}
        {environments.map((path) => (
          <Chip path={path} onRemove={() => remove(path)} />
        ))}
        <span class="muted">Add a</span>
        <FileButton label="File" name="Environment from a file" onPick={addFiles} />
        <button class="small" aria-label="Environment as typed text" onClick={typeOne}>
          Text
        </button>
        <UrlButton name="Environment from a URL" onPick={addEnvironment} />
        {documents.length > 1 && (
          <select
            aria-label="Environment from the folder"
            value=""
            onChange={(event) => addEnvironment(event.currentTarget.value)}
          >
            <option value="">From the folder…</option>
            {documents
              .filter((path) => path !== template)
              .map((path) => (
                <option value={path}>{path}</option>
              ))}
          </select>
        )}
      </div>
    </div>
  )
}
