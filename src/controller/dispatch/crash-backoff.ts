import type { Logger } from 'pino'
import { z } from 'zod'
import type { Readiness } from '../../engine/model/stack-status.ts'
import { parseJson } from '../../kube/json.ts'
import { HEAT_STACKS, type HeatStack, statusOf } from '../../api/heat-stack.ts'
import { GROUP, STACK_FINALIZER } from '../../api/names.ts'
import { hasCode, type KubeClient } from '../../kube/client.ts'
import { keyOf, type Metadata, type ObjectName, pathOf } from '../../kube/objects.ts'

const ATTEMPTS_ANNOTATION = `${GROUP}/attempts`

const FREE_ATTEMPTS = 3
const DELAY_MILLIS = { first: 20_000, longest: 3_600_000 }
/** An attempt has succeeded once the process outlives it by this long. */
const SURVIVAL_MILLIS = { atRest: 60_000, working: 600_000 }

/** How often work began on one edition of the spec, with `done` resources finished, and was not seen to end. */
const attemptsSchema = z.object({ count: z.number().int().positive(), edition: z.string(), done: z.number() })

type Attempts = z.output<typeof attemptsSchema>

export interface Delay {
  readonly millis: number
  readonly readiness: Readiness
}

interface Attempt {
  readonly metadata: Metadata
  readonly timer: NodeJS.Timeout
}

export interface CrashBackoffOptions {
  readonly client: KubeClient
  readonly log: Logger
  latest(name: ObjectName): HeatStack | undefined
}

/** Progress, a new spec and a deletion each start the count again. */
function attemptsOf(object: HeatStack): Attempts {
  const { generation, deletionTimestamp, annotations } = object.metadata
  const edition = `${generation}${deletionTimestamp ? ' deleting' : ''}`
  const none = { count: 0, edition, done: Number.parseInt(statusOf(object).progress ?? '') || 0 }
  const recorded = attemptsSchema.safeParse(parseJson(annotations?.[ATTEMPTS_ANNOTATION] ?? '')).data
  return recorded?.edition === edition && recorded.done >= none.done ? recorded : none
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
 * Keeps a stack that crashes the operator from doing so in a loop. An attempt is written on the HeatStack before risky
 * work and removed after it, so those that stay are crashes. After a few the stack waits, longer each time.
 */
export class CrashBackoff {
  readonly #options: CrashBackoffOptions
  readonly #attempts = new Map<string, Attempt>()
  readonly #delays = new Map<string, { readonly cause: string; readonly until: number }>()

  constructor(options: CrashBackoffOptions) {
    this.#options = options
  }

  /** How long the stack must still wait, if it must. */
  delay(object: HeatStack): Delay | undefined {
    const key = keyOf(object.metadata)
    const { count, edition } = attemptsOf(object)
    if (count < FREE_ATTEMPTS || this.#attempts.has(key)) return undefined
    const cause = `${object.metadata.uid} ${count} ${edition}`
    let delay = this.#delays.get(key)
    if (delay?.cause !== cause) {
      // The random part separates the stack at fault from those that only ran beside it.
      const millis = Math.min(DELAY_MILLIS.first * 2 ** (count - FREE_ATTEMPTS), DELAY_MILLIS.longest)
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

  /** Does nothing while an attempt is open. */
  async begin(object: HeatStack): Promise<void> {
    const { metadata } = object
    if (this.#attempts.has(keyOf(metadata))) return
    const attempts = attemptsOf(object)
    await this.#write(metadata, JSON.stringify({ ...attempts, count: attempts.count + 1 }))
    const began = performance.now()
    const timer = setInterval(() => {
      const latest = this.#options.latest(metadata)
      const early = latest && isWorking(latest) && performance.now() - began < SURVIVAL_MILLIS.working
      if (!early) void this.end(metadata)
    }, SURVIVAL_MILLIS.atRest)
    this.#attempts.set(keyOf(metadata), { metadata, timer })
  }

  /** The thread that ran the stack has died, so its attempt stays on record. */
  crashed(name: ObjectName): void {
    clearInterval(this.#attempts.get(keyOf(name))?.timer)
    this.#attempts.delete(keyOf(name))
  }

  async end(name: ObjectName): Promise<void> {
    const attempt = this.#attempts.get(keyOf(name))
    this.#delays.delete(keyOf(name))
    if (!attempt) return
    clearInterval(attempt.timer)
    await this.#write(attempt.metadata, null)
    if (this.#attempts.get(keyOf(name)) === attempt) this.#attempts.delete(keyOf(name))
  }

  async endAll(): Promise<void> {
    await Promise.all([...this.#attempts.values()].map(({ metadata }) => this.end(metadata)))
  }

  /** A failure is only logged: work that cannot be recorded is still better done. */
  async #write({ namespace, name, uid }: Metadata, value: string | null): Promise<void> {
    const { client, log } = this.#options
    const patch = { metadata: { uid, annotations: { [ATTEMPTS_ANNOTATION]: value } } }
    await client.patch(pathOf(HEAT_STACKS, { namespace, name }), patch).catch((error: unknown) => {
      // 422: the name now belongs to another uid.
      if (!hasCode(error, 404, 409, 422))
        log.warn({ namespace, stack: name, error: String(error) }, 'cannot count an attempt')
    })
  }
}
