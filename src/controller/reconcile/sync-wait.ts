import { isDeepStrictEqual } from 'node:util'
import { HEAT_STACKS, type HeatStack, statusOf } from '../../api/heat-stack.ts'
import { KIND } from '../../api/names.ts'
import type { InputNotReady } from '../../engine/model/desired-state.ts'
import { type ObjectName, pathOf } from '../../kube/objects.ts'
import { memberOf, type Source } from '../argocd/application.ts'
import type { Tracking } from '../argocd/applications.ts'
import { missingParts, type Part } from '../argocd/missing-parts.ts'
import { awaitsHealth, hasPassed } from '../argocd/sync-rules.ts'
import { EventRecorder } from '../status/event-recorder.ts'
import type { ControllerContext } from './context.ts'
import type { Resolved } from './source-reader.ts'
import { STALL_MILLIS } from './stall-timer.ts'
import { describeParts, type StallCause, stallMessage } from './sync-messages.ts'

/** A stack that is not Ready has about 2 seconds from the start of a sync until Argo CD looks at its health. */
const POLL_MILLIS = { quick: 1000, halted: 3000, slow: 5000 }
/** Something that the sync waits for may need the stack's update, so a long wait stalls the stack. */
const PATIENCE_MILLIS = { 'not-seen-healthy': STALL_MILLIS, 'long-sync': 600_000 }

export type SyncWaitContext = Pick<ControllerContext, 'applications' | 'cache' | 'client' | 'log'>

export interface Reading {
  readonly resolved: Resolved
  readonly sources: readonly Source[]
  /** The spec has changed since the engine was last given an input. */
  readonly isNewSpec: boolean
}

interface Wait {
  readonly kind: 'wait'
  /** What the engine is given in place of the reading. */
  readonly meanwhile: Resolved
  readonly pollMillis: number
}

/** `go` is said by the Application, and `not-asked` without it. */
export type SyncVerdict = Wait | { readonly kind: 'not-asked' | 'go' }

type RunningCause = keyof typeof PATIENCE_MILLIS

/** A stack that is Ready needs no input to stay as it is. */
const AT_REST: Resolved = { input: undefined, notReady: undefined, cloud: undefined }

function waitAs(notReady: InputNotReady, { cloud }: Resolved): Wait {
  return { kind: 'wait', meanwhile: { input: undefined, notReady, cloud }, pollMillis: POLL_MILLIS.quick }
}

function stallWith(message: string, resolved: Resolved): Wait {
  return waitAs({ reason: 'WaitingForSync', message, outlook: 'stalled' }, resolved)
}

/** Keeps one stack's new input back while Argo CD has applied only a part of the commit that it comes from. */
export class SyncWait {
  /** When to ask `mayGiveWay`. */
  nextAt = Infinity
  readonly #context: SyncWaitContext
  readonly #stack: ObjectName
  #generation: number | undefined
  /** The last whole input of this spec. The stack keeps it while the next is only a part of a commit. */
  #earlier: Resolved | undefined
  /** A `retry` or an `update` asks for the sources as they are. */
  #isRequested = false
  #isIncomplete = false
  #lasting: { readonly cause: RunningCause; readonly since: number } | undefined
  #hasWarned = false

  constructor(context: SyncWaitContext, stack: ObjectName) {
    this.#context = context
    this.#stack = stack
  }

  /** Called for the first spec, and for each new spec, `retry` and `update`. The first goes on from the status. */
  begin(object: HeatStack): void {
    const { generation } = object.metadata
    const { observedGeneration, conditions = [] } = statusOf(object)
    const isResumed = this.#generation === undefined && observedGeneration === generation
    const ready = isResumed ? conditions.find(({ type }) => type === 'Ready') : undefined
    this.#isRequested = this.#generation === generation
    this.#generation = generation
    this.#earlier = ready?.status === 'True' ? AT_REST : undefined
    this.#isIncomplete = ready?.reason === 'WaitingForSync'
    this.#lasting = undefined
    this.#hasWarned = false
  }

  /** The engine has been given this reading. */
  end(accepted: Resolved): void {
    this.#isRequested = false
    this.#lasting = undefined
    this.#hasWarned = false
    if (!accepted.input) return
    this.#earlier = accepted
    this.#isIncomplete = false
  }

  /** A Degraded stack fails a sync, so it is judged again in case a later wave of that sync changes one of its sources. */
  mayGiveWay(): boolean {
    if (performance.now() < this.nextAt) return false
    this.nextAt = performance.now() + POLL_MILLIS.halted
    return this.#context.cache.summaries.get(this.#stack)?.halted !== undefined
  }

  async judge(object: HeatStack, { resolved, sources: read, isNewSpec }: Reading): Promise<SyncVerdict> {
    if (this.#isRequested) return { kind: 'not-asked' }
    const tracking = await this.#context.applications.tracking(object)
    const isNewInput = resolved.input !== undefined && !isDeepStrictEqual(resolved.input, this.#earlier?.input)
    const sources = read.flatMap((source): Part[] => {
      const member = tracking && memberOf(tracking.application, this.#stack.namespace, source)
      return member ? [{ ...source, member }] : []
    })
    const hasLaterSources = sources.some(({ member }) => tracking && member.wave > tracking.stack.wave)
    this.nextAt = hasLaterSources ? performance.now() + POLL_MILLIS.halted : Infinity
    const isIncomplete = this.#isIncomplete && isNewInput
    if (!tracking && isIncomplete) return this.#forNextSync(object, stallMessage('no-application', [], 0), resolved)
    if (!tracking || (sources.length === 0 && !isIncomplete)) return { kind: 'not-asked' }

    const { application } = tracking
    const stack: Part = { kind: KIND, name: this.#stack.name, member: tracking.stack }
    const missing = missingParts({ application, stack, sources, isNewInput, isNewSpec, isIncomplete })
    if (missing?.kind === 'later-wave') return this.#forLaterWave(tracking, missing.parts, resolved)
    const wait = this.#withDependencies(tracking, sources, resolved)
    if (wait) return wait
    if (missing?.kind === 'with-stack') return this.#forStack(tracking, missing.parts, resolved)
    if (missing) return this.#forNextSync(object, stallMessage('no-sync', missing.parts, stack.member.wave), resolved)
    if (!isNewInput || !(await this.#hasNewerSpec(object))) return { kind: 'go' }
    return waitAs({ reason: 'Progressing', message: 'The spec has changed, and is being read' }, resolved)
  }

  #forLaterWave(tracking: Tracking, parts: readonly Part[], resolved: Resolved): Wait {
    this.#isIncomplete = true
    const cause = this.#causeToStall(tracking)
    return cause
      ? stallWith(stallMessage(cause, parts, tracking.stack.wave), resolved)
      : this.#asHealthy(parts, resolved)
  }

  /** A stack that depends on one that waits for a later wave must let the sync reach that wave too. */
  #withDependencies(tracking: Tracking, sources: readonly Part[], resolved: Resolved): Wait | undefined {
    const { namespace } = this.#stack
    const waiting = sources.filter(
      ({ kind, name }) =>
        kind === KIND && this.#context.cache.summaries.get({ namespace, name })?.notReady === 'WaitingForSync',
    )
    if (tracking.application.sync !== 'running' || waiting.length === 0) return undefined
    // It then shows DependencyNotReady, with the other stack's message.
    return this.#causeToStall(tracking) ? undefined : this.#asHealthy(waiting, resolved)
  }

  /** The health check calls `WaitingForSync` Healthy unless it is stalled, since Argo CD would never reach that wave. */
  #asHealthy(parts: readonly Part[], resolved: Resolved): Wait {
    const message = `Waiting for a later wave of Argo CD's sync, because of ${describeParts(parts)}`
    return waitAs({ reason: 'WaitingForSync', message }, resolved)
  }

  /** The time counts only once the sync has come to the stack, so a slow wave before it cannot make it fail the sync. */
  #causeToStall({ application, stack }: Tracking): StallCause | undefined {
    // A health check that does not know the reason calls it Progressing.
    if (awaitsHealth(application, stack)) return this.#afterPatience('not-seen-healthy')
    return this.#afterPatience(hasPassed(application, stack) ? 'long-sync' : undefined)
  }

  #afterPatience(cause: RunningCause | undefined): RunningCause | undefined {
    if (cause !== this.#lasting?.cause) this.#lasting = cause && { cause, since: performance.now() }
    const lasting = this.#lasting
    return lasting && performance.now() - lasting.since >= PATIENCE_MILLIS[lasting.cause] ? cause : undefined
  }

  #forStack({ application, stack }: Tracking, parts: readonly Part[], resolved: Resolved): Wait {
    if (this.#earlier) return this.#withEarlierInput(resolved, POLL_MILLIS.quick)
    const cause = this.#afterPatience(application.isBetweenTries ? undefined : 'long-sync')
    if (cause) return stallWith(stallMessage(cause, parts, stack.wave), resolved)
    return waitAs({ reason: 'Progressing', message: `Waiting for Argo CD to apply ${describeParts(parts)}` }, resolved)
  }

  #forNextSync({ metadata }: HeatStack, message: string, resolved: Resolved): Wait {
    const { client, log } = this.#context
    const { namespace, name } = metadata
    if (!this.#hasWarned)
      new EventRecorder(client, log.child({ namespace, stack: name }), metadata).warn('WaitingForSync', message)
    this.#hasWarned = true
    this.#isIncomplete = true
    this.#lasting = undefined
    return this.#earlier ? this.#withEarlierInput(resolved, POLL_MILLIS.slow) : stallWith(message, resolved)
  }

  /** The stack keeps its conditions too. */
  #withEarlierInput({ cloud }: Resolved, pollMillis: number): Wait {
    return { kind: 'wait', meanwhile: { ...AT_REST, ...this.#earlier, cloud }, pollMillis }
  }

  /** The watch may be behind what the Application says. */
  async #hasNewerSpec({ metadata }: HeatStack): Promise<boolean> {
    const live = await this.#context.client.find(pathOf(HEAT_STACKS, metadata), { metadataOnly: true })
    return live !== undefined && live.metadata.generation !== metadata.generation
  }
}
