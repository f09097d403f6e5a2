import type { ComponentChildren, VNode } from 'preact'
import { useState } from 'preact/hooks'
import type { NamedText } from '../../cli/dashboard/session/values.ts'
import { duration } from '../../cli/terminal/time.ts'
import { useTicks } from '../data/tasks.ts'
import { CopyButton } from './copy.tsx'

const MASK = '******'
const LONG_LINES = 12

function Value({ name, text }: { readonly name: string; readonly text: string }): VNode {
  const lines = text.split('\n').length
  if (text === MASK)
    return (
      <span class="muted" title="It is secret">
        {MASK}
      </span>
    )
  if (text === '') return <span class="muted">empty</span>
  return (
    <>
      {lines > LONG_LINES ? (
        <details>
          <summary>{lines} lines</summary>
          <pre>{text}</pre>
        </details>
      ) : (
        <pre>{text}</pre>
      )}
      <CopyButton text={text} what={name} />
    </>
  )
}

export function Values({ values }: { readonly values: readonly NamedText[] }): VNode {
  return (
    <dl class="values">
      {values.map(([name, text]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>
            <Value name={name} text={text} />
          </dd>
        </div>
      ))}
    </dl>
  )
}

export function Age({ time }: { readonly time: string | undefined }): VNode | null {
  useTicks(10_000)
  if (time === undefined) return null
  const millis = Date.now() - Date.parse(time)
  return (
    <time dateTime={time} title={new Date(time).toLocaleString()}>
      {millis < 60_000 ? 'just now' : `${duration(millis).replace(/(?<=[mh])\d+[sm]$/, '')} ago`}
    </time>
  )
}

/** Shows a long list a part at a time. */
export function Paged<T>({
  items,
  size,
  children,
}: {
  readonly items: readonly T[]
  readonly size: number
  readonly children: (shown: readonly T[]) => ComponentChildren
}): VNode {
  const [count, setCount] = useState(size)
  return (
    <>
      {children(items.slice(0, count))}
      {items.length > count && (
        <button class="more" onClick={() => setCount(count * 4)}>
          Show more ({(items.length - count).toLocaleString('en')} left)
        </button>
      )}
    </>
  )
}
