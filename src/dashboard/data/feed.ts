import type { StackSummary } from '../../cli/dashboard/session/summary.ts'
import type { FeedState, FeedUpdate } from '../../cli/dashboard/stack-feed.ts'
import { Store } from './store.ts'
import { BASE, type StackName } from './urls.ts'

interface Feed {
  readonly state?: FeedState
  readonly stacks: ReadonlyMap<string, StackSummary>
  /** The dashboard's own server does not answer. */
  readonly lost: boolean
}

export const feed = new Store<Feed>({ stacks: new Map(), lost: false })

export const keyOf = ({ namespace, name }: StackName): string => `${namespace}/${name}`

/** The rows were current once, and the cluster no longer sends their changes. */
export const isInterrupted = ({ state, stacks }: Feed): boolean =>
  state?.problem !== undefined && (state.listed || stacks.size > 0)

function connect(): EventSource {
  const source = new EventSource(`${BASE}/api/stacks`)
  let isFirst = true
  source.addEventListener('open', () => (isFirst = true))
  source.addEventListener('error', () => feed.set({ ...feed.value, lost: true }))
  source.addEventListener('message', ({ data }: MessageEvent<string>) => {
    const { state, changed, removed } = JSON.parse(data) as FeedUpdate
    const stacks = new Map(isFirst ? [] : feed.value.stacks)
    for (const stack of changed) stacks.set(keyOf(stack), stack)
    for (const key of removed) stacks.delete(key)
    isFirst = false
    feed.set({ state, stacks, lost: false })
  })
  return source
}

/** A browser has six connections for all tabs of one server, so a hidden tab gives its own up. */
export function followStacks(): void {
  let source: EventSource | undefined
  const follow = (): void => {
    source?.close()
    source = document.hidden ? undefined : connect()
  }
  document.addEventListener('visibilitychange', follow)
  follow()
}
