import type { Logger } from 'pino'
import { z } from 'zod'
import { HEAT_STACKS, type HeatStack, requestValue, statusOf } from '../../api/heat-stack.ts'
import { GROUP, nameHash, requestAnnotation, STACK_FINALIZER } from '../../api/names.ts'
import type { Readiness } from '../../engine/model/stack-status.ts'
import { hasCode, type KubeClient } from '../../kube/client.ts'
import { parseJson } from '../../kube/json.ts'
import { keyOf, type Metadata, type ObjectName, pathOf } from '../../kube/objects.ts'
import { backoff } from '../../runtime/backoff.ts'

const ATTEMPTS_ANNOTATION = `${GROUP}/attempts`

const FREE_ATTEMPTS = 3
const DELAY_MILLIS = { first: 20_000, longest: 3_600_000 }
/** An attempt has succeeded once the stack outlives it by this long. */
const SURVIVAL_MILLIS = { atRest: 60_000, working: 600_000 }

const attemptsSchema = z.object({
  /** How often work began, with `done` resources finished, and was not seen to end. */
  count: z.number().int().nonnegative(),
  /** The version of the spec that the counts are about. */
  edition: z.string(),
  done: z.number(),
  /** How many workers died while they ran this stack's code. */
  workerDeaths: z.number().int().optional(),
})

type Attempts = z.output<typeof attemptsSchema>

/** Why a stack is not run. With `millis`, it is to be looked at again after that long. */
export interface Wait {
  readonly readiness: Readiness
  readonly millis?: number
}

interface OpenAttempt {
  readonly metadata: Metadata
  readonly timer: NodeJS.Timeout
}

export interface CrashBackoffOptions {
  readonly client: KubeClient
  readonly log: Logger
  latest(name: ObjectName): HeatStack | undefined
  /** The stack has outlived its attempt, and is no longer suspected. */
  onSurvived(name: ObjectName): void
}

const KILLS_WORKER: Readiness = {
  kind: 'stalled',
  reason: 'Failed',
  message:
    'This stack killed its worker thread twice, most likely by running out of memory, so the operator has stopped ' +
    `running it. To try again, change the spec or set the annotation ${requestAnnotation('retry')} to a new value. ` +
    "Make the stack smaller or raise the operator's memory limit first.",
}

/** A new spec, a deletion, a retry and an update each start the counts again. */
function editionOf(object: HeatStack): string {
  const { generation, deletionTimestamp } = object.metadata
  const requests = (['retry', 'update'] as const).map((name) => {
    const value = requestValue(object, name)
    return value ? ` ${name} ${nameHash(value)}` : ''
  })
  return `${generation}${deletionTimestamp ? ' deleting' : ''}${requests.join('')}`
}

/** Progress also starts `count` again. */
function attemptsOf(object: HeatStack): Attempts {
  const none = { count: 0, edition: editionOf(object), done: Number.parseInt(statusOf(object).progress ?? '') || 0 }
  const text = object.metadata.annotations?.[ATTEMPTS_ANNOTATION]
  const recorded = text === undefined ? undefined : attemptsSchema.safeParse(parseJson(text)).data
  if (recorded?.edition !== none.edition) return none
  return recorded.done >= none.done ? recorded : { ...none, workerDeaths: recorded.workerDeaths }
}

function isWorking(object: HeatStack): boolean {
  const { observedGeneration, conditions } = statusOf(object)
  const reason = conditions?.find(({ type }) => type === 'Ready')?.reason
  return observedGeneration !== object.metadata.generation || reason?.startsWith('Progressing') === true
}

/** Whether another process began work on this stack and did not finish it. */
export function wasInterrupted(object: HeatStack): boolean {
  const { finalizers, annotations } = object.metadata
  if (annotations?.[ATTEMPTS_ANNOTATION] !== undefined) return true
  return finalizers?.includes(STACK_FINALIZER) === true && isWorking(object)
}

/**
 * Keeps a stack from crashing the operator, or one of its workers, in a loop. Both are counted in one annotation.
 *
 * When the process dies, nothing tells which stack was at fault. So an attempt is written on the HeatStack before risky
 * work and removed after it, and those that stay are crashes. After a few the stack waits, longer each time.
 *
 * When a worker dies, the stack that it was running is suspected, and makes its next attempt alone in a worker. If that
 * one dies too, the stack is stalled.
 */
export class CrashBackoff {
  readonly #options: CrashBackoffOptions
  readonly #open = new Map<string, OpenAttempt>()
  readonly #delays = new Map<string, { readonly cause: string; readonly until: number }>()
  /** This overrides the annotation, which the watch shows late, and which may not have been written. */
  readonly #workerDeaths = new Map<string, { readonly edition: string; readonly count: number }>()

  constructor(options: CrashBackoffOptions) {
    this.#options = options
  }

  isSuspected(object: HeatStack): boolean {
    return this.#workerDeathsOf(object) > 0
  }

  /** Why the stack may not be started now, if it may not. */
  wait(object: HeatStack): Wait | undefined {
    return this.#workerDeathsOf(object) >= 2 ? { readiness: KILLS_WORKER } : this.#delay(object)
  }

  /** Does nothing while an attempt is open. */
  async begin(object: HeatStack): Promise<void> {
    const { metadata } = object
    if (this.#open.has(keyOf(metadata))) return
    const attempts = attemptsOf(object)
    const workerDeaths = this.#workerDeathsOf(object) || undefined
    await this.#write(metadata, { ...attempts, count: attempts.count + 1, workerDeaths })
    const began = performance.now()
    const timer = setInterval(() => {
      const latest = this.#options.latest(metadata)
      if (latest && isWorking(latest) && performance.now() - began < SURVIVAL_MILLIS.working) return
      if (latest) this.#setWorkerDeaths(latest, 0)
      void this.#end(metadata).then(() => this.#options.onSurvived(metadata))
    }, SURVIVAL_MILLIS.atRest)
    this.#open.set(keyOf(metadata), { metadata, timer })
  }

  /** A worker has died while it ran this stack's code. */
  async killedWorker(object: HeatStack): Promise<void> {
    const key = keyOf(object.metadata)
    clearInterval(this.#open.get(key)?.timer)
    this.#open.delete(key)
    const workerDeaths = this.#workerDeathsOf(object) + 1
    this.#setWorkerDeaths(object, workerDeaths)
    await this.#write(object.metadata, { ...attemptsOf(object), workerDeaths })
  }

  /** The HeatStack is gone, or is now another process's. */
  async forget(name: ObjectName): Promise<void> {
    this.#workerDeaths.delete(keyOf(name))
    await this.#end(name)
  }

  /** The process is stopping in good order. */
  async endAll(): Promise<void> {
    await Promise.all([...this.#open.values()].map(({ metadata }) => this.#end(metadata)))
  }

  #workerDeathsOf(object: HeatStack): number {
    const known = this.#workerDeaths.get(keyOf(object.metadata))
    if (known && known.edition === `${object.metadata.uid} ${editionOf(object)}`) return known.count
    return attemptsOf(object).workerDeaths ?? 0
  }

  #setWorkerDeaths(object: HeatStack, count: number): void {
    this.#workerDeaths.set(keyOf(object.metadata), { edition: `${object.metadata.uid} ${editionOf(object)}`, count })
  }

  #delay(object: HeatStack): Wait | undefined {
    const key = keyOf(object.metadata)
    const { count, edition } = attemptsOf(object)
    if (count < FREE_ATTEMPTS || this.#open.has(key)) return undefined
    const cause = `${object.metadata.uid} ${count} ${edition}`
    let delay = this.#delays.get(key)
    if (delay?.cause !== cause) {
      // The random part separates the stack at fault from those that only ran beside it.
      const millis = backoff(count - FREE_ATTEMPTS + 1, DELAY_MILLIS.first, DELAY_MILLIS.longest)
      delay = { cause, until: Date.now() + millis * (1 + Math.random()) }
      this.#delays.set(key, delay)
      const { namespace, name } = object.metadata
      this.#options.log.warn({ namespace, stack: name, crashes: count }, 'delaying a stack after repeated crashes')
    }
    if (delay.until <= Date.now()) return undefined
    const message =
      `The operator crashed ${count} times in a row while it worked on this stack, perhaps for lack of memory. ` +
      `It tries again at ${new Date(delay.until).toISOString()}, or as soon as the spec changes.`
    return { millis: delay.until - Date.now(), readiness: { kind: 'working', reason: 'ProgressingWithRetry', message } }
  }

  async #end(name: ObjectName): Promise<void> {
    const attempt = this.#open.get(keyOf(name))
    this.#delays.delete(keyOf(name))
    if (!attempt) return
    clearInterval(attempt.timer)
    await this.#write(attempt.metadata, null)
    if (this.#open.get(keyOf(name)) === attempt) this.#open.delete(keyOf(name))
  }

  /** A failure is only logged: work that cannot be recorded is still better done. */
  async #write({ namespace, name, uid }: Metadata, attempts: Attempts | null): Promise<void> {
    const { client, log } = this.#options
    const patch = { metadata: { uid, annotations: { [ATTEMPTS_ANNOTATION]: attempts && JSON.stringify(attempts) } } }
    await client.patch(pathOf(HEAT_STACKS, { namespace, name }), patch).catch((error: unknown) => {
      // 422: the name now belongs to another uid.
      if (!hasCode(error, 404, 409, 422))
        log.warn({ namespace, stack: name, error: String(error) }, 'cannot count an attempt')
    })
  }
}
