import type { Logger } from 'pino'
import type { KubeClient } from '../../kube/client.ts'
import type { Answer, Readiness, StackView } from '../../engine/model/stack-status.ts'
import type { HeatStack } from '../../api/heat-stack.ts'
import type { Spec } from '../../api/spec.ts'
import type { Status } from '../../api/status.ts'
import { backoff } from '../../runtime/backoff.ts'
import { systemRandom } from '../../runtime/system-clock.ts'
import type { DataKind } from '../../kube/objects.ts'
import type { ClusterCache } from '../watch/cluster-cache.ts'
import type { References } from '../watch/references.ts'
import { conditions } from './conditions.ts'
import type { EventRecorder } from './event-recorder.ts'
import { OutputConflict, OutputTargets, unpublishable } from './outputs.ts'
import { render } from './render.ts'
import { isTooLarge, StatusWriter } from './writer.ts'

const GATHER_MILLIS = 20
/** Between two writes that differ only in how far an operation has come. It grows as the API server slows down. */
const PROGRESS_MILLIS = { least: 500, most: 5000 }
/** A view of a large stack takes long to make: wait this many times as long before the next. */
const DELAY_FACTOR = 10
const FIRST_BACKOFF_MILLIS = 200
const LONGEST_BACKOFF_MILLIS = 10_000
const TIGHT_SHARE = 1 / 32
/** The engine announces the others. */
const ANNOUNCED = new Set(['SourceNotReady', 'DependencyCycle', 'StateRestored', 'StateLost', 'OutputConflict'])

interface PublisherContext {
  readonly client: KubeClient
  readonly log: Logger
  readonly references: References
  readonly cache: ClusterCache
}

export interface StatusSource {
  /** Without one, the last status stays but for its conditions. */
  readonly stack?: { readonly busy?: boolean; view(): StackView }
  /** Said in place of the engine, about a generation that it was not given. */
  readonly override?: { readonly generation: number; readonly readiness: Readiness }
  /** Undefined while the targets must be left as they are. */
  readonly outputs?: { readonly to: Spec['outputsTo'] }
  readonly claim?: Answer
  /** How long a new stack's first status may wait for its outcome, if longer than usual. */
  readonly firstMillis?: number
}

interface Outcome {
  readonly generation: number
  readonly readiness: Readiness
  readonly view: StackView | undefined
}

/** Publishes a stack: its `outputsTo` first, and then its status, so that Ready never comes before the outputs. */
export class Publisher {
  readonly #context: PublisherContext
  readonly #object: HeatStack
  readonly #recorder: EventRecorder
  readonly #writer: StatusWriter
  readonly #targets: OutputTargets
  readonly #onReleased: () => void
  #source: StatusSource = {}
  #due = false
  #wasBusy = false
  #timer: NodeJS.Timeout | undefined
  #running: Promise<void> | undefined
  #delayMillis = GATHER_MILLIS
  #failures = 0
  #outputsFailed = false
  #last = { headline: '', until: 0 }
  #progressTimer: NodeJS.Timeout | undefined
  #firstProgressAt: number | undefined

  constructor(context: PublisherContext, object: HeatStack, recorder: EventRecorder, onReleased: () => void) {
    this.#context = context
    this.#object = { metadata: object.metadata }
    this.#recorder = recorder
    this.#onReleased = onReleased
    this.#writer = new StatusWriter(context.client, object)
    this.#targets = new OutputTargets(context.client, object.metadata, (kind, name) =>
      context.references.add(this.#onTargetChange, kind, { namespace: object.metadata.namespace, name }),
    )
  }

  get status(): Status {
    return this.#writer.status
  }

  /** All that it has been shown has been published. */
  get isIdle(): boolean {
    return !this.#due && !this.#running && !this.#progressTimer
  }

  notice(object: HeatStack): void {
    this.#writer.notice(object)
  }

  show(source: StatusSource): void {
    this.#source = source
    this.touch()
  }

  /** The view may have changed. */
  touch(): void {
    this.#due = true
    const hasEnded = this.#wasBusy && !this.#source.stack?.busy
    this.#wasBusy = this.#source.stack?.busy === true
    // Only progress is worth delaying: people and other stacks wait for the outcome.
    if (hasEnded && this.#failures === 0) {
      this.#delayMillis = 0
      clearTimeout(this.#timer)
      this.#timer = undefined
    }
    if (this.#running) return
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined
      this.#running = this.#run()
    }, this.#delayMillis)
  }

  /** Writes nothing more until the next `show`. */
  async pause(): Promise<void> {
    this.#source = {}
    await this.#running
    clearTimeout(this.#timer)
    clearTimeout(this.#progressTimer)
    this.#timer = undefined
  }

  async removeOutputs(): Promise<void> {
    await this.#targets.remove()
  }

  async close(): Promise<void> {
    await this.pause()
    this.#context.references.clear(this.#onTargetChange)
  }

  readonly #onTargetChange = (): void => {
    this.#targets.invalidate()
    this.touch()
  }

  async #run(): Promise<void> {
    clearTimeout(this.#progressTimer)
    this.#progressTimer = undefined
    this.#due = false
    this.#outputsFailed = false
    const failed = await this.#publish(this.#source).then(
      () => this.#outputsFailed,
      (error: unknown) => {
        const { namespace, name } = this.#object.metadata
        this.#context.log.warn({ namespace, stack: name, error: String(error) }, 'cannot write the status')
        return true
      },
    )
    if (failed)
      this.#delayMillis = backoff(++this.#failures, FIRST_BACKOFF_MILLIS, LONGEST_BACKOFF_MILLIS, systemRandom)
    else this.#failures = 0
    this.#running = undefined
    if (this.#due || failed) this.touch()
  }

  async #publish(source: StatusSource): Promise<void> {
    const began = performance.now()
    // A new stack that is quickly done needs only one status. No earlier one can mislead a reader meanwhile.
    if (source.stack?.busy && !source.override && !this.status.conditions?.length) {
      this.#firstProgressAt ??= began + (source.firstMillis ?? PROGRESS_MILLIS.least)
      if (began < this.#firstProgressAt) return this.#touchAfter(this.#firstProgressAt - began)
    }
    const view = source.stack?.view()
    this.#delayMillis = Math.max(GATHER_MILLIS, (performance.now() - began) * DELAY_FACTOR)
    if (view?.released && !source.override) return this.#onReleased()
    const { generation, readiness } = source.override ?? view ?? {}
    if (generation === undefined || !readiness) return
    const outcome = await this.#withOutputs(source, { generation, readiness, view })
    // An operation that has ended is still working until that is stored, which is not worth a write of its own.
    const action = view?.stackStatus?.replace(/_COMPLETE$/, '_IN_PROGRESS')
    const headline = JSON.stringify([generation, outcome.readiness.reason, action, [...(view?.requests ?? [])]])
    if (readiness.kind === 'working' && headline === this.#last.headline && began < this.#last.until)
      return this.#touchAfter(this.#last.until - began)
    const writing = performance.now()
    if (!(await this.#write(source, outcome))) return
    const now = performance.now()
    const { least, most } = PROGRESS_MILLIS
    this.#last = { headline, until: now + Math.min(Math.max(least, (now - writing) * DELAY_FACTOR * 2), most) }
  }

  #touchAfter(millis: number): void {
    this.#progressTimer = setTimeout(() => this.touch(), millis).unref()
  }

  async #withOutputs({ outputs }: StatusSource, outcome: Outcome): Promise<Outcome> {
    const { view } = outcome
    if (!outputs || !view?.outputs) return outcome
    const outputErrors = new Map([...view.outputErrors, ...(outputs.to ? unpublishable(view.outputs) : [])])
    const leftovers = (kind: DataKind): boolean =>
      this.#context.cache.madeFor(this.#object.metadata, kind, 'outputs').length > 0
    let readiness = outcome.readiness
    try {
      await this.#targets.write(outputs.to, view.outputs, leftovers)
    } catch (error) {
      const message = error instanceof Error ? error.message : String(error)
      this.#outputsFailed = !(error instanceof OutputConflict)
      if (readiness.kind === 'done') {
        readiness = this.#outputsFailed
          ? { kind: 'working', reason: 'ProgressingWithRetry', message: `Cannot write spec.outputsTo: ${message}` }
          : { kind: 'stalled', reason: 'OutputConflict', message }
      }
    }
    return { ...outcome, readiness, view: { ...view, outputErrors } }
  }

  async #write({ claim }: StatusSource, { generation, readiness, view }: Outcome): Promise<boolean> {
    const previous = this.status
    const status = (share: number): Status => {
      const body = view ? render(view, share) : previous
      return {
        ...body,
        requests: claim ? { ...body.requests, claim } : body.requests,
        observedGeneration: generation,
        conditions: conditions(
          { generation, readiness, drift: view?.drift, failure: body.failure },
          previous.conditions ?? [],
          Date.now(),
        ),
      }
    }
    const written = await this.#writer.write(status(1)).catch((error: unknown) => {
      if (isTooLarge(error)) return this.#writer.write(status(TIGHT_SHARE))
      throw error
    })
    const wasKnown = previous.conditions?.some(({ reason }) => reason === readiness.reason)
    if (!wasKnown && ANNOUNCED.has(readiness.reason)) this.#recorder.warn(readiness.reason, readiness.message)
    return written
  }
}
