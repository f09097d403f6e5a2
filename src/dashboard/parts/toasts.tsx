import type { VNode } from 'preact'
import { Store, useStore } from '../data/store.ts'
import { sentence } from '../data/text.ts'
import { Icon } from './icon.tsx'
import { Notice } from './states.tsx'
import type { Tone } from './status.tsx'

const SHOWN_MILLIS = 6000

interface Toast {
  readonly tone: Tone
  readonly message: string
}

const toasts = new Store<readonly Toast[]>([])

/** Good news goes by itself. Returns the function that takes the message away. */
export function announce(tone: Tone, message: string): () => void {
  const toast = { tone, message }
  toasts.set([...toasts.value, toast])
  if (tone === 'ok') setTimeout(() => dismiss(toast), SHOWN_MILLIS)
  return () => dismiss(toast)
}

function dismiss(toast: Toast): void {
  toasts.set(toasts.value.filter((each) => each !== toast))
}

export function Toasts(): VNode {
  return (
    <div class="toasts" role="status">
      {useStore(toasts).map((toast) => (
        <div class="toast" key={toast}>
          <Notice tone={toast.tone}>{sentence(toast.message)}</Notice>
          <button class="plain" aria-label="Dismiss" onClick={() => dismiss(toast)}>
            <Icon name="close" />
          </button>
        </div>
      ))}
    </div>
  )
}
