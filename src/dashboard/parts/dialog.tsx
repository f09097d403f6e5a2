import type { ComponentChildren, VNode } from 'preact'
import { useId, useLayoutEffect, useRef, useState } from 'preact/hooks'
import { asTaskError } from '../data/tasks.ts'
import { sentence } from '../data/text.ts'
import { Notice } from './states.tsx'
import { announce } from './toasts.tsx'

export interface Confirmation {
  readonly label: string
  readonly dangerous?: boolean
  /** What must be typed first, where data is lost. */
  readonly typed?: string
  /** The dialog closes when it is done, or shows why it failed. */
  readonly run: () => Promise<void>
  /** It may have failed because what the dialog shows is out of date. */
  readonly onFailure?: () => void
}

interface DialogProps {
  readonly title: string
  readonly wide?: boolean
  /** Absent while there is nothing to confirm. */
  readonly confirm?: Confirmation
  readonly onClose: () => void
  readonly children: ComponentChildren
}

export function Dialog({ title, wide, confirm, onClose, children }: DialogProps): VNode {
  const dialog = useRef<HTMLDialogElement>(null)
  const heading = useId()
  const [typed, setTyped] = useState('')
  const [isBusy, setBusy] = useState(false)
  const [error, setError] = useState<string>()
  useLayoutEffect(() => dialog.current?.showModal(), [])
  const isReady = confirm !== undefined && !isBusy && (confirm.typed === undefined || typed.trim() === confirm.typed)
  const submit = (event: Event): void => {
    event.preventDefault()
    if (!isReady) return
    setBusy(true)
    confirm.run().then(
      () => dialog.current?.close(),
      (thrown: unknown) => {
        const { message } = asTaskError(thrown)
        if (!dialog.current?.open) return void announce('failed', message)
        setError(message)
        setTyped('')
        setBusy(false)
        confirm.onFailure?.()
      },
    )
  }
  return (
    <dialog ref={dialog} class={wide ? 'wide' : undefined} aria-labelledby={heading} onClose={onClose}>
      <form onSubmit={submit}>
        <h2 id={heading}>{title}</h2>
        <div class="body" tabIndex={wide ? 0 : undefined}>
          {children}
        </div>
        {error !== undefined && (
          <Notice tone="failed" alert>
            {sentence(error)}
          </Notice>
        )}
        <div class="buttons">
          {confirm?.typed !== undefined && (
            <label class="field">
              <span>
                Type <strong>{confirm.typed}</strong> to accept the loss
              </span>
              <input
                value={typed}
                autocomplete="off"
                spellcheck={false}
                onInput={(event) => setTyped(event.currentTarget.value)}
              />
            </label>
          )}
          <button type="button" onClick={() => dialog.current?.close()}>
            Go back
          </button>
          {confirm && (
            <button type="submit" class={confirm.dangerous ? 'danger' : 'primary'} disabled={!isReady}>
              {isBusy ? 'Working…' : confirm.label}
            </button>
          )}
        </div>
      </form>
    </dialog>
  )
}
