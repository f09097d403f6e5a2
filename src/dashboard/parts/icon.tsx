import type { VNode } from 'preact'

const CIRCLE = 'M8 1.75a6.25 6.25 0 1 0 0 12.5 6.25 6.25 0 0 0 0-12.5'

const PATHS = {
  ok: `${CIRCLE}M5.3 8.2l1.9 1.9 3.5-4`,
  failed: `${CIRCLE}M5.8 5.8l4.4 4.4m0-4.4-4.4 4.4`,
  waiting: `${CIRCLE}M6.5 5.7v4.6m3-4.6v4.6`,
  idle: CIRCLE,
  working: 'M8 1.75A6.25 6.25 0 1 1 1.75 8',
  warning: 'M8 2 1.5 13.5h13zM8 6.5v3.2m0 1.8v.1',
  right: 'm6 3.5 4.5 4.5L6 12.5',
  down: 'M3.5 6 8 10.5 12.5 6',
  close: 'm3.5 3.5 9 9m0-9-9 9',
  plus: 'M8 3v10M3 8h10',
  minus: 'M3 8h10',
  check: 'm3 8.5 3.5 3.5L13 4.5',
  copy: 'M5.5 5.5h8v8h-8zM10.5 5.5v-3h-8v8h3',
  search: 'M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9m3.3 7.8L14 14',
  theme: `${CIRCLE}v12.5M8 5h5.4M8 8h6.2M8 11h5.4`,
  cluster: 'M2.5 2.5h11v4.5h-11zM2.5 9h11v4.5h-11zM5 4.75h.1M5 11.25h.1',
}

export function Icon({ name }: { readonly name: keyof typeof PATHS }): VNode {
  return (
    <svg class={`icon icon-${name}`} viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  )
}
