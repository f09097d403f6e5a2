import type { Cancellation } from '../context/cancellation.ts'
import { holdsCloudObjects, login } from '../context/connect.ts'
import { stackHoldsData } from '../context/data-loss.ts'
import { createJobContext, type JobContext } from '../context/job-context.ts'
import { createOperationContext, type OperationContext } from '../context/operation-context.ts'
import type { StackContext } from '../context/stack-context.ts'
import type { Connection, DesiredState } from '../model/desired-state.ts'
import { reportFailure } from '../model/failure-report.ts'
import { Failure } from '../model/failure.ts'
import { authorise } from '../plan/approval.ts'
import { checkForLostState } from '../plan/lost-state.ts'
import { converges, type Operation } from '../machine/stack-record.ts'
import { abandon, forget, letGo, noteOtherHolders } from './abandonment.ts'
import { decideDeletion, type DeletionDecision } from '../machine/deletion-policy.ts'
import { blockOf, type Job, type JobBlock } from './blocks.ts'
import { type Circumstances, nextChanges, nextMaintenance, retryTime, wantsInput } from '../machine/next-operation.ts'
import { checkLookups, type PendingOperation } from './preflight.ts'
import { Resync } from './resync.ts'
import { Revisions } from './revisions.ts'
import { rollsBack, runOperation } from './run-operation.ts'
import { open, stall } from './transitions.ts'

const DELETION = { opening: { kind: 'delete' }, subject: 'delete' } as const

/** Turns what is desired and what is stored into jobs, the most urgent first. */
export class Scheduler {
  readonly inputs: Revisions
  /** The operation that is being performed right now. */
  effort: OperationContext | undefined
  desired: DesiredState
  readonly #context: StackContext
  readonly #resync: Resync
  /** Whoever left the stored operation unfinished may still be running. */
  #inherited: boolean

  constructor(context: StackContext, desired: DesiredState) {
    this.#context = context
    this.desired = desired
    this.inputs = new Revisions(context)
    this.#resync = new Resync(context)
    this.#inherited = context.state.record.operation !== undefined
  }

  jobs(): Job[] {
    const { state } = this.#context
    const { operation, released } = state.record
    if (released) return []
    if (this.#inherited) return [{ id: 'fence', run: (): Promise<void> => this.#fence() }]
    if (operation?.cancelled) return [{ id: 'cancel', run: async (): Promise<void> => this.#concludeCancel(operation) }]
    const jobs = this.desired.deleting ? this.#deletionJobs(operation) : this.#livingJobs(operation)
    return jobs.filter((job) => job !== undefined)
  }

  /** The times at which there may be a new job although nothing else has changed. */
  alarms(): (number | undefined)[] {
    if (this.desired.deleting || this.#context.state.record.released) return []
    const resync = this.#resync
    const { desired } = this
    return [
      retryTime(this.#context.state.record, desired),
      resync.checkTime(desired),
      resync.sweepTime(),
      resync.markTime(desired),
    ]
  }

  /** The subjects of the changes that are waiting to begin. */
  proposed(): string[] {
    if (this.desired.deleting) return this.#deletion().kind === 'await-approval' ? [DELETION.subject] : []
    return nextChanges(this.#circumstances()).map(({ subject }) => subject)
  }

  #fault(): unknown {
    const { desired, inputs } = this
    const wanted = inputs.current && (desired.policy.dryRun || wantsInput(this.#context, desired, inputs.current))
    return wanted && !desired.notReady ? inputs.fault(desired.cloud !== undefined) : undefined
  }

  #circumstances(): Circumstances {
    const context = this.#context
    const { desired } = this
    const input = desired.notReady || this.#fault() ? undefined : this.inputs.current
    return { context, desired, input, repairable: this.#resync.repairable }
  }

  #livingJobs(operation: Operation | undefined): (Job | undefined)[] {
    const resync = this.#resync
    const { desired } = this
    const { record } = this.#context.state
    const fault = this.#fault()
    const invalid =
      fault === undefined ? undefined : { id: 'invalid', block: { ...blockOf(fault), yields: true }, run: noWork }
    // Without its credentials nothing can be done, and the obstacle says why.
    if (desired.notReady && !desired.cloud && record.cloud) return []
    const circumstances = this.#circumstances()
    const changes = desired.policy.paused ? [] : nextChanges(circumstances)
    const chore = desired.policy.paused ? undefined : nextMaintenance(circumstances)
    // A snapshot is there to guard the change that comes after it.
    const first = chore?.opening.kind === 'resume' || chore?.opening.kind === 'snapshot'
    const proposals = first ? [chore, ...changes] : [...changes, chore]
    const due = (time: number | undefined): boolean =>
      !operation && time !== undefined && time <= this.#context.clock.now()
    const unverified = record.serial > 0 && record.credentials !== desired.cloud?.credentials
    return [
      invalid,
      ...proposals.map((proposal) => proposal && this.#preparing(proposal)),
      operation && this.#performing(operation),
      unverified
        ? {
            id: `login ${this.#credentials()}`,
            run: async (cancellation): Promise<void> => void (await this.#connect(cancellation)),
          }
        : undefined,
      due(resync.markTime(desired))
        ? {
            id: 'mark',
            quiet: true,
            run: (cancellation): Promise<void> => resync.mark(() => this.#connect(cancellation)),
          }
        : undefined,
      due(resync.checkTime(desired))
        ? {
            id: 'check',
            quiet: true,
            run: (cancellation): Promise<void> =>
              resync.check(desired, () => this.#connect(cancellation), cancellation.signal),
          }
        : undefined,
      due(resync.sweepTime()) || resync.sweeping
        ? {
            id: 'sweep',
            quiet: true,
            run: (cancellation): Promise<void> => resync.sweep(() => this.#connect(cancellation)),
          }
        : undefined,
    ]
  }

  #deletion(): DeletionDecision {
    const context = this.#context
    const { desired } = this
    const begun = context.state.record.operation?.kind === 'delete'
    return decideDeletion({ ...desired.policy, ...desired.deletion, holdsData: !begun && stackHoldsData(context) })
  }

  #deletionJobs(operation: Operation | undefined): (Job | undefined)[] {
    const context = this.#context
    const { desired } = this
    const { record } = context.state
    const decision = this.#deletion()
    const forgetting = desired.deletion?.forget === true
    const needsCredentials = !desired.cloud && holdsCloudObjects(context)
    const blocked = desired.notReady !== undefined && !record.pending.force
    const waitsForOthers =
      desired.notReady?.reason === 'DependencyNotReady' || desired.notReady?.reason === 'DependencyCycle'
    const running =
      operation?.kind === 'delete' && record.status !== 'DELETE_FAILED' && !needsCredentials
        ? this.#performing(operation)
        : undefined
    const usesCloud = forgetting || decision.kind !== 'abandon'
    if (desired.policy.paused || (blocked && (waitsForOthers || (needsCredentials && usesCloud)))) return [running]
    if (forgetting) return [this.#forgetting()]
    if (decision.kind === 'abandon')
      return [{ id: 'abandon', run: async (): Promise<void> => abandon(context, decision.because) }]
    if (operation?.kind === 'delete') return [this.#performing(operation)]
    const run = async (cancellation: Cancellation): Promise<JobBlock | void> => {
      const offline = createJobContext(context, undefined, cancellation)
      const { block } =
        decision.kind === 'await-approval' ? await authorise(offline, DELETION, undefined, desired.policy) : {}
      return block ?? open(context, DELETION.opening, 'Deleting all resources')
    }
    return [{ id: JSON.stringify(['delete', decision.kind, record.plan?.approved]), run }]
  }

  #forgetting(): Job {
    const { force } = this.#context.state.record.pending
    const run = (cancellation: Cancellation): Promise<void> =>
      this.#connect(cancellation)
        .then(forget)
        .catch((error: unknown) => {
          if (!force || cancellation.signal.aborted) throw error
          letGo(this.#context, 'Forgotten by force, with markers left on its objects')
        })
    return { id: `forget ${this.#credentials()} ${force}`, run }
  }

  #credentials(): string {
    return this.#context.state.digest(this.desired.cloud?.credentials ?? '')
  }

  async #connect(cancellation: Cancellation): Promise<JobContext> {
    const context = this.#context
    const { desired } = this
    const needless = desired.deleting && !holdsCloudObjects(context)
    const logIn = (): Promise<Connection | undefined> => login(context, desired.cloud, cancellation.signal)
    // A last search for what a late request made is no reason to hold a delete back.
    const searching = needless && context.state.record.lostRequests?.length
    const connection = needless ? (searching ? await logIn().catch(() => undefined) : undefined) : await logIn()
    const run = createJobContext(context, connection, {
      signal: cancellation.signal,
      forceSignal: cancellation.forceSignal,
    })
    await noteOtherHolders(run)
    return run
  }

  async #fence(): Promise<void> {
    await this.#context.state.writer.fence()
    this.#inherited = false
  }

  #concludeCancel(operation: Operation): void {
    stall(this.#context, operation, reportFailure(new Failure('Cancelled', 'Cancelled on request')))
  }

  #preparing(proposal: PendingOperation): Job {
    const { state } = this.#context
    const { record } = state
    const { policy } = this.desired
    const facts = [proposal.subject, this.#credentials(), policy.dryRun, policy.requireApproval]
    const id = JSON.stringify([...facts, record.serial, record.operation?.kind, record.plan?.approved, record.recovery])
    const input = this.inputs.current
    const run = async (cancellation: Cancellation): Promise<JobBlock | void> => {
      const { opening } = proposal
      const { kind, revision } = opening
      const connected = await this.#connect(cancellation)
      const compiled = revision === undefined ? undefined : this.inputs.compile(revision)
      if (compiled && (kind === 'create' || kind === 'update')) await checkLookups(connected, compiled)
      const twin = compiled && (await checkForLostState(connected, opening, compiled))
      if (twin) return twin
      const { block, ...granted } = converges(kind) ? await authorise(connected, proposal, compiled, policy) : {}
      if (block) return block
      if (input && input.revision === revision) state.addRevision(revision, input.text)
      await state.flush()
      cancellation.signal.throwIfAborted()
      proposal.accept()
      if (converges(kind)) this.#resync.forget(kind)
      return open(this.#context, { ...opening, ...granted }, proposal.reason)
    }
    return { id, run, demanding: true }
  }

  #performing(operation: Operation): Job {
    const { record } = this.#context.state
    const run = async (cancellation: Cancellation): Promise<JobBlock | void> => {
      const connected = await this.#connect(cancellation).catch((error: unknown) => {
        if (!record.pending.force || cancellation.signal.aborted) throw error
      })
      if (!connected) return letGo(this.#context, 'Deleted by force, without reaching the cloud')
      this.effort = createOperationContext(
        connected,
        operation,
        cancellation,
        () => rollsBack(operation, this.desired.policy) && record.pointOfNoReturn === undefined,
      )
      return runOperation(this.effort, this.inputs, () => this.desired.policy).finally(() => (this.effort = undefined))
    }
    // A try at deleting that is under way may have looked before the cause of the retry was mended.
    const retried = operation.kind === 'delete' && record.answers.retry?.value
    return {
      id: `perform ${record.serial} ${this.#credentials()} ${record.pending.force} ${retried}`,
      run,
      demanding: true,
    }
  }
}

async function noWork(): Promise<void> {}
