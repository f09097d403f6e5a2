import { setTimeout as sleep } from 'node:timers/promises'
import type { ClusterClient } from '../../testbed/cluster/kubernetes.ts'

interface Condition {
  readonly type: string
  readonly status: string
  readonly reason: string
  readonly message?: string
}

interface Status {
  readonly conditions?: readonly Condition[]
  readonly events?: readonly { time: string; path?: string; status: string; reason?: string }[]
}

/** Prints one stack's events as they appear in its status, each once. */
export class Progress {
  readonly #cluster: ClusterClient
  readonly #stack: string
  readonly #printed = new Set<string>()

  constructor(cluster: ClusterClient, stack: string) {
    this.#cluster = cluster
    this.#stack = stack
  }

  /** Whether the stack became Ready, rather than stalling. */
  async untilSettled(signal: AbortSignal): Promise<boolean> {
    for (;;) {
      const status = await this.look()
      if (holding(status, 'Ready')) return true
      if (holding(status, 'Stalled')) return false
      await sleep(300, undefined, { signal })
    }
  }

  async look(): Promise<Status | undefined> {
    const stack = await this.#cluster.get<{ status?: Status }>('heatstack', this.#stack)
    if (!stack) return undefined
    const status = stack.status ?? {}
    for (const event of (status.events ?? []).toSorted((a, b) => a.time.localeCompare(b.time))) {
      const reason = event.status.endsWith('_FAILED') ? `: ${event.reason}` : ''
      this.#printOnce(`${event.time.slice(11, 19)}  ${event.status.padEnd(19)} ${event.path || this.#stack}${reason}`)
    }
    const reconciling = holding(status, 'Reconciling')
    if (reconciling && reconciling.reason !== 'Progressing')
      this.#printOnce(`${reconciling.reason}: ${reconciling.message}`)
    return status
  }

  #printOnce(line: string): void {
    if (!this.#printed.has(line)) console.log(`  ${line}`)
    this.#printed.add(line)
  }
}

function holding(status: Status | undefined, type: string): Condition | undefined {
  return status?.conditions?.find((condition) => condition.type === type && condition.status === 'True')
}
