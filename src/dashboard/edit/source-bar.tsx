import type { VNode } from 'preact'
import type { OutputOf } from '../data/tasks.ts'
import { Icon } from '../parts/icon.tsx'
import { announce } from '../parts/toasts.tsx'
import { FileButton, UrlButton } from './pickers.tsx'
import {
  bytesOf,
  looksLikeDocument,
  opening,
  readFrom,
  type Sources,
  withFiles,
  withoutFile,
  withTemplate,
  withText,
  withUrl,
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

const report = (error: Error): void => void announce('failed', error.message)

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
  const addEnvironment = (path: string, edit: (old: Sources) => Sources): void => {
    // It takes the place of the stack's own of that name, unless the person could not see what that has.
    const replaced = stack?.environments.flatMap((own, index) =>
      own.path === path && own.text !== undefined ? index : [],
    )
    change((old) => ({
      ...edit(old),
      removedEnvironments: [...old.removedEnvironments, ...(replaced ?? [])],
      environments: [...old.environments.filter((each) => each !== path), path],
      loads: old.loads + 1,
    }))
    show(path)
  }
  const allEnvironments = [...environments, ...(stack?.environments ?? []).map(({ path }) => path)]
  const taken = [template, ...allEnvironments, ...sources.files.keys(), ...(stack?.files ?? []).map(({ path }) => path)]
  const freePath = (name: string): string => (taken.includes(name) ? freePath(`more-${name}`) : name)
  const addFiles = async (files: File[]): Promise<void> => {
    for (const file of files) {
      const [path, bytes] = [allEnvironments.includes(file.name) ? file.name : freePath(file.name), await bytesOf(file)]
      addEnvironment(path, (old) => withFiles(old, [[path, bytes]]))
    }
  }
  const typeOne = (): void => {
    const path = freePath('environment.yaml')
    addEnvironment(path, (old) => withText(old, path, 'parameters:\n'))
  }
  const remove = (path: string): void => {
    change((old) => ({ ...withoutFile(old, path), environments: old.environments.filter((each) => each !== path) }))
  }
  const removeOwn = (path: string, index: number): void => {
    change((old) => ({
      ...(old.environments.includes(path) ? old : withoutFile(old, path)),
      removedEnvironments: [...old.removedEnvironments, index],
    }))
  }
  const addFromFolder = async (path: string): Promise<void> => {
    const files = await readFrom(folder, [path])
    addEnvironment(path, (old) => withFiles(old, files))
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
            onChange={(event) => void chooseTemplate(event.currentTarget.value).catch(report)}
          >
            {[...new Set([...documents, template])].map((path) => (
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
        <UrlButton
          name="Template from a URL"
          onPick={(url) => setTemplate((old) => withUrl(withTemplate(old, url, []), url))}
        />
      </div>
      <b>Environments</b>
      <div class="links">
        {stack?.environments.map(
          ({ path }, index) =>
            !removedEnvironments.includes(index) && <Chip path={path} onRemove={() => removeOwn(path, index)} />,
        )}
        {environments.map((path) => (
          <Chip path={path} onRemove={() => remove(path)} />
        ))}
        <span class="muted">Add a</span>
        <FileButton label="File" name="Environment from a file" onPick={addFiles} />
        <button class="small" aria-label="Environment as typed text" onClick={typeOne}>
          Text
        </button>
        <UrlButton name="Environment from a URL" onPick={(url) => addEnvironment(url, (old) => withUrl(old, url))} />
        {documents.length > 1 && (
          <select
            aria-label="Environment from the folder"
            value=""
            onChange={(event) => void addFromFolder(event.currentTarget.value).catch(report)}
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
