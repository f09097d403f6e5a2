import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { Icon } from './icon.tsx'
import { announce } from './toasts.tsx'

export function CopyButton({ text, what }: { readonly text: string; readonly what: string }): VNode {
  const [copied, setCopied] = useState(false)
  const copy = async (): Promise<void> => {
    await navigator.clipboard.writeText(text)
    setCopied(true)
    setTimeout(() => setCopied(false), 1500)
  }
  return (
    <button
      type="button"
      class="plain copy"
      aria-label={copied ? 'Copied' : `Copy ${what}`}
      title="Copy"
      onClick={() => void copy().catch((error: unknown) => announce('failed', `Nothing was copied: ${String(error)}`))}
    >
      <Icon name={copied ? 'check' : 'copy'} />
    </button>
  )
}

export function Snippet({ text, what }: { readonly text: string; readonly what: string }): VNode {
  return (
    <div class="snippet">
      <pre>{text}</pre>
      <CopyButton text={text} what={what} />
    </div>
  )
}
