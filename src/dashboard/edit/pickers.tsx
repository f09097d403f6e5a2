import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { Dialog } from '../parts/dialog.tsx'
import { announce } from '../parts/toasts.tsx'

interface FileButtonProps {
  readonly label: string
  /** Its whole name, for those who do not see what it stands beside. */
  readonly name: string
  readonly folder?: boolean
  readonly onPick: (files: File[]) => Promise<void>
}

export function FileButton({ label, name, folder, onPick }: FileButtonProps): VNode {
  return (
    <label class="button small">
      {label}
      <input
        type="file"
        class="unseen"
        aria-label={name}
        multiple
        ref={(input) => void input?.toggleAttribute('webkitdirectory', folder === true)}
        onChange={({ currentTarget: input }) => {
          const files = [...(input.files ?? [])]
          input.value = ''
          if (files.length > 0) onPick(files).catch((error: Error) => announce('failed', error.message))
        }}
      />
    </label>
  )
}

export function UrlButton({ name, onPick }: { readonly name: string; readonly onPick: (url: string) => void }): VNode {
  const [url, setUrl] = useState<string>()
  const confirm = { label: 'Load', run: (): Promise<void> => Promise.resolve(onPick(new URL(url?.trim() ?? '').href)) }
  return (
    <>
      <button type="button" class="small" aria-label={name} onClick={() => setUrl('')}>
        URL
      </button>
      {url !== undefined && (
        <Dialog title={name} confirm={confirm} onClose={() => setUrl(undefined)}>
          <label class="field">
            <span>URL</span>
            <input
              type="url"
              required
              pattern="[Hh][Tt][Tt][Pp][Ss]?://.+"
              placeholder="https://"
              value={url}
              onInput={(event) => setUrl(event.currentTarget.value)}
            />
          </label>
          <p class="muted">The files that it names are fetched too. The stack keeps a copy of them all.</p>
        </Dialog>
      )}
    </>
  )
}
