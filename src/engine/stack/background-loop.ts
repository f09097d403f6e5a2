import { backoff } from '../../runtime/backoff.ts'
import { CloudChanged, leadsToObjects } from '../context/connect.ts'
import { createJobContext, type JobContext } from '../context/job-context.ts'
import { toFailure } from '../model/failure.ts'
import { Fenced } from '../model/state-store.ts'
import { blockOf } from './blocks.ts'
import type { LiveStack } from './facts.ts'

const USUAL_RETRY = [30_000, 600_000] as const

/** Work in the cloud that cannot wait for the running job, which may itself be waiting for its effect. */
export interface BackgroundWork {
  /** The status of the event that reports a failure, and the words before its cause. */
  readonly failure: readonly [status: string, words: string]
  isDue(): boolean
  /** Does some or all of what is due. It is called again if it throws. */
  run(context: JobContext): Promise<void>
}

interface LoopHost {
  readonly stopping: AbortSignal
  /** The state could not be written, and never will be. */
  fail(error: unknown): void
}

/** Runs one kind of work beside the stack's jobs, for as long as any of it is due. */
export class BackgroundLoop {
  /** Never rejects. */
  running: Promise<void> | undefined
  readonly #stack: LiveStack
  readonly #work: BackgroundWork
  readonly #host: LoopHost

  constructor(stack: LiveStack, work: BackgroundWork, host: LoopHost) {
    this.#stack = stack
    this.#work = work
    this.#host = host
  }

  /** Call whenever some of the work may have fallen due. */
  wake(): void {
    if (!this.running && this.#isDue()) this.running = this.#run()
  }

  /** Resolves when nothing is due, or after this long. */
  async finish(millis: number): Promise<void> {
    this.wake()
    const over = new AbortController()
    const limit = this.#stack.context.clock.sleep(millis, over.signal).catch(() => undefined)
    await Promise.race([this.running, limit])
    over.abort()
  }

  #isDue(): boolean {
    const { cloud, policy } = this.#stack.desired
    return !this.#host.stopping.aborted && cloud !== undefined && !policy.paused && this.#work.isDue()
  }

  async #run(): Promise<void> {
    let failures = 0
    do {
      try {
        await this.#attempt()
        failures = 0
      } catch (error) {
        if (error instanceof Fenced) this.#host.fail(error)
        else if (!this.#host.stopping.aborted) await this.#backOff(error, ++failures)
      }
    } while (this.#isDue())
    this.running = undefined
  }

  async #attempt(): Promise<void> {
    const { context, desired } = this.#stack
    const signals = { signal: this.#host.stopping, forceSignal: this.#host.stopping }
    const connection = await desired.cloud?.connect(signals.signal)
    const pinned = context.state.record.cloud
    if (pinned && !(await leadsToObjects(context, connection, signals)))
      throw new CloudChanged(pinned, connection?.identity)
    await this.#work.run(createJobContext(context, connection, signals))
  }

  async #backOff(error: unknown, failures: number): Promise<void> {
    const { state, clock, random } = this.#stack.context
    const [status, words] = this.#work.failure
    if (failures === 1) state.addEvent('', status, `${words}: ${toFailure(error).message}`, true)
    state.flushSoon()
    const [first, longest] = blockOf(error).retry ?? USUAL_RETRY
    await clock.sleep(backoff(failures, first, longest, random), this.#host.stopping).catch(() => undefined)
  }
}
