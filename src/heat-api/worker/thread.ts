import { extname } from 'node:path'
import { Piscina } from 'piscina'
import { FairQueue } from '../../runtime/fair-queue.ts'
import type { Flags } from '../config/flags.ts'
import type { Caller } from '../identity/caller.ts'
import { ApiError, tooManyRequests } from '../protocol/errors.ts'
import type { Outcome, TaskName, Tasks } from './tasks.ts'

/** The compiler rewrites the extensions of imports, and not those of URLs. */
const ENTRY_POINT = new URL(`./main${extname(import.meta.filename)}`, import.meta.url).href
/** Two workers and the serving thread fit in a Pod of 1 GiB. */
const HEAP_MIB = 400
const MOST_WAITING = 200
const NEVER = new AbortController().signal

/** The sources that a HeatStack named when it was read are gone. Reading it again gives the new ones. */
export class OutdatedStack extends Error {}

/** One worker thread. Projects take turns on it, and one that runs out of memory is replaced. */
export class Worker {
  readonly #thread: Piscina<unknown, Outcome>
  readonly #queue: FairQueue
  /** By project. */
  readonly #waiting = new Map<string, number>()

  constructor(flags: Flags, { total, perProject }: { readonly total: number; readonly perProject: number }) {
    this.#queue = new FairQueue(total, () => undefined, perProject)
    this.#thread = new Piscina({
      filename: ENTRY_POINT,
      workerData: flags,
      minThreads: 1,
      maxThreads: 1,
      concurrentTasksPerWorker: total,
      // A worker that blocks between tasks would not serve its timers and sockets.
      atomics: 'disabled',
      recordTiming: false,
      resourceLimits: { maxOldGenerationSizeMb: HEAP_MIB },
    })
    // The tasks of a thread that dies are rejected, which is where that is reported.
    this.#thread.on('error', () => undefined)
  }

  /** Throws ApiError or OutdatedStack. */
  async run<Name extends TaskName>(
    name: Name,
    request: Parameters<Tasks[Name]>[0] & { readonly caller: Caller },
  ): Promise<Awaited<ReturnType<Tasks[Name]>>> {
    const { projectId } = request.caller
    if (this.#count(projectId, 0) >= MOST_WAITING)
      throw tooManyRequests(`The project has ${MOST_WAITING} requests waiting already.`)
    this.#count(projectId, 1)
    const outcome = await this.#queue
      .run(projectId, NEVER, () => this.#thread.run({ name, request }))
      .finally(() => this.#count(projectId, -1))
    if (outcome.kind === 'refused') throw new ApiError(outcome.status, outcome.type, outcome.message)
    if (outcome.kind === 'outdated') throw new OutdatedStack(outcome.message)
    return outcome.value as Awaited<ReturnType<Tasks[Name]>>
  }

  /** Resolves once the thread has loaded its code. Throws what keeps it from that. */
  async untilReady(): Promise<void> {
    await this.#thread.run({ name: 'reference', request: { document: 'versions', query: {} } })
  }

  close(): Promise<void> {
    return this.#thread.destroy()
  }

  #count(project: string, change: number): number {
    const count = (this.#waiting.get(project) ?? 0) + change
    if (count > 0) this.#waiting.set(project, count)
    else this.#waiting.delete(project)
    return count
  }
}
