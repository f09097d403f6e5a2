import type { VNode } from 'preact'
import { useEffect, useRef } from 'preact/hooks'
import { useParameter } from '../data/urls.ts'
import { Icon } from './icon.tsx'

/** Edits the URL's parameter `q`. The key `/` leads to it. */
export function Search({ label }: { readonly label: string }): VNode {
  const [search, setSearch] = useParameter('q')
  const input = useRef<HTMLInputElement>(null)
  useEffect(() => {
    const focus = (event: KeyboardEvent): void => {
      const isTyping =
        event.target instanceof Element && event.target.closest('input, textarea, select, [contenteditable]')
      if (event.key !== '/' || isTyping) return
      event.preventDefault()
      input.current?.focus()
    }
    addEventListener('keydown', focus)
    return () => removeEventListener('keydown', focus)
  }, [])
  return (
    <span class="search">
      <Icon name="search" />
      <input
        ref={input}
        type="search"
        aria-label={label}
        placeholder={label}
        value={search}
        onInput={(event) => setSearch(event.currentTarget.value)}
      />
      {search === '' && <kbd aria-hidden="true">/</kbd>}
    </span>
  )
}

/** Buttons that set the URL's parameter `show`. The first, with the empty value, stands for all. */
export function Filters({
  choices,
}: {
  readonly choices: readonly (readonly [value: string, label: string, count: number])[]
}): VNode {
  const [chosen, choose] = useParameter('show')
  return (
    <div class="filters" role="group" aria-label="Filter">
      {choices
        .filter(([value, , count]) => count > 0 || value === chosen || value === '')
        .map(([value, label, count]) => (
          <button key={value} aria-pressed={value === chosen} onClick={() => choose(value)}>
            {label} <span class="count">{count.toLocaleString('en')}</span>
          </button>
        ))}
    </div>
  )
}
