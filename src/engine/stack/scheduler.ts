import { abandon, forget, letGo, noteOtherHolders } from './abandonment.ts'
import { authorise } from '../plan/approval.ts'
import type { Brake } from '../context/cancellation.ts'
import { requireNoTwin } from '../plan/lost-state.ts'
import { stackHoldsData } from '../state/data-loss.ts'
import { decideDeletion, type DeletionDecision } from './deletion-policy.ts'
import type { Connection, Desire } from '../model/desired-state.ts'
import { Effort } from '../context/operation-context.ts'
import { reportFailure } from '../model/failure-report.ts'
import { Failure } from '../model/failure.ts'
import { converges, type Operation } from '../state/stack-record.ts'
import { Inputs } from './revisions.ts'
import { type Block, blockOf, type Job } from './job.ts'
import { holdsCloudObjects, login } from '../context/connect.ts'
import { open, stall } from './transitions.ts'
import { perform, rollsBack } from './run-operation.ts'
import { checkLookups, type Proposal } from './preflight.ts'
import { type Circumstances, proposeChanges, proposeChore, retryTime, wantsInput } from './next-operation.ts'
import { Run, type Workshop } from '../context/job-context.ts'
import { Upkeep } from './resync.ts'

const DELETION = { opening: { kind: 'delete' }, subject: 'delete' } as const

/** Turns what is desired and what is stored into jobs, the most urgent first. */
export class Agenda<C> {
  readonly inputs: Inputs<C>
  /** The operation that is being performed right now. */
  effort: Effort<C> | undefined
  desire: Desire<C>
  private readonly shop: Workshop<C>
  private readonly upkeep: Upkeep<C>
  /** Whoever left the stored operation unfinished may still be running. */
  private inherited: boolean

  constructor(shop: Workshop<C>, desire: Desire<C>) {
    this.shop = shop
    this.desire = desire
    this.inputs = new Inputs(shop)
    this.upkeep = new Upkeep(shop)
    this.inherited = shop.state.head.operation !== undefined
  }

  jobs(): Job[] {
    const { state } = this.shop
    const { operation, released } = state.head
    if (released) return []
    if (this.inherited) return [{ id: 'fence', run: (): Promise<void> => this.fence() }]
    if (operation?.cancelled) return [{ id: 'cancel', run: async (): Promise<void> => this.concludeCancel(operation) }]
    const jobs = this.desire.deleting ? this.deletionJobs(operation) : this.livingJobs(operation)
    return jobs.filter((job) => job !== undefined)
  }

  /** The times at which there may be a new job although nothing else has changed. */
  alarms(): (number | undefined)[] {
    if (this.desire.deleting || this.shop.state.head.released) return []
    const { upkeep, desire } = this
    return [
      retryTime(this.shop.state.head, desire),
      upkeep.checkTime(desire),
      upkeep.sweepTime(),
      upkeep.markTime(desire),
    ]
  }

  /** The subjects of the changes that are waiting to begin. */
  proposed(): string[] {
    if (this.desire.deleting) return this.deletion().kind === 'await-approval' ? [DELETION.subject] : []
    return proposeChanges(this.circumstances()).map(({ subject }) => subject)
  }

  private fault(): unknown {
    const { desire, inputs } = this
    const wanted = inputs.current && (desire.policy.dryRun || wantsInput(this.shop, desire, inputs.current))
    return wanted && !desire.obstacle ? inputs.fault(desire.cloud !== undefined) : undefined
  }

  private circumstances(): Circumstances<C> {
    const { shop, desire } = this
    const input = desire.obstacle || this.fault() ? undefined : this.inputs.current
    return { shop, desire, input, repairable: this.upkeep.repairable }
  }

  private livingJobs(operation: Operation | undefined): (Job | undefined)[] {
    const { desire, upkeep } = this
    const { head } = this.shop.state
    const fault = this.fault()
    const invalid =
      fault === undefined ? undefined : { id: 'invalid', block: { ...blockOf(fault), yields: true }, run: noWork }
    // Without its credentials nothing can be done, and the obstacle says why.
    if (desire.obstacle && !desire.cloud && head.cloud) return []
    const circumstances = this.circumstances()
    const changes = desire.policy.paused ? [] : proposeChanges(circumstances)
    const chore = desire.policy.paused ? undefined : proposeChore(circumstances)
    // A snapshot is there to guard the change that comes after it.
    const first = chore?.opening.kind === 'resume' || chore?.opening.kind === 'snapshot'
    const proposals = first ? [chore, ...changes] : [...changes, chore]
    const due = (time: number | undefined): boolean => !operation && time !== undefined && time <= this.shop.clock.now()
    const unverified = head.serial > 0 && head.credentials !== desire.cloud?.credentials
    return [
      invalid,
      ...proposals.map((proposal) => proposal && this.preparing(proposal)),
      operation && this.performing(operation),
      unverified
        ? { id: `login ${this.credentials()}`, run: async (brake): Promise<void> => void (await this.connect(brake)) }
        : undefined,
      due(upkeep.markTime(desire))
        ? { id: 'mark', quiet: true, run: (brake): Promise<void> => upkeep.mark(() => this.connect(brake)) }
        : undefined,
      due(upkeep.checkTime(desire))
        ? {
            id: 'check',
            quiet: true,
            run: (brake): Promise<void> => upkeep.check(desire, () => this.connect(brake), brake.signal),
          }
        : undefined,
      due(upkeep.sweepTime()) || upkeep.sweeping
        ? { id: 'sweep', quiet: true, run: (brake): Promise<void> => upkeep.sweep(() => this.connect(brake)) }
        : undefined,
    ]
  }

  private deletion(): DeletionDecision {
    const { shop, desire } = this
    const begun = shop.state.head.operation?.kind === 'delete'
    return decideDeletion({ ...desire.policy, ...desire.deletion, holdsData: !begun && stackHoldsData(shop) })
  }

  private deletionJobs(operation: Operation | undefined): (Job | undefined)[] {
    const { shop, desire } = this
    const { head } = shop.state
    const decision = this.deletion()
    const forgetting = desire.deletion?.forget === true
    const needsCredentials = !desire.cloud && holdsCloudObjects(shop)
    const blocked = desire.obstacle !== undefined && !head.pending.force
    const waitsForOthers =
      desire.obstacle?.reason === 'DependencyNotReady' || desire.obstacle?.reason === 'DependencyCycle'
    const running =
      operation?.kind === 'delete' && head.status !== 'DELETE_FAILED' && !needsCredentials
        ? this.performing(operation)
        : undefined
    const usesCloud = forgetting || decision.kind !== 'abandon'
    if (desire.policy.paused || (blocked && (waitsForOthers || (needsCredentials && usesCloud)))) return [running]
    if (forgetting) return [this.forgetting()]
    if (decision.kind === 'abandon')
      return [{ id: 'abandon', run: async (): Promise<void> => abandon(shop, decision.because) }]
    if (operation?.kind === 'delete') return [this.performing(operation)]
    const run = async (brake: Brake): Promise<Block | void> => {
      const offline = new Run(shop, undefined, brake)
      const { block } =
        decision.kind === 'await-approval' ? await authorise(offline, DELETION, undefined, desire.policy) : {}
      return block ?? open(shop, DELETION.opening, 'Deleting all resources')
    }
    return [{ id: JSON.stringify(['delete', decision.kind, head.plan?.approved]), run }]
  }

  private forgetting(): Job {
    const { force } = this.shop.state.head.pending
    const run = (brake: Brake): Promise<void> =>
      this.connect(brake)
        .then(forget)
        .catch((error: unknown) => {
          if (!force || brake.signal.aborted) throw error
          letGo(this.shop, 'Forgotten by force, with markers left on its objects')
        })
    return { id: `forget ${this.credentials()} ${force}`, run }
  }

  private credentials(): string {
    return this.shop.state.digest(this.desire.cloud?.credentials ?? '')
  }

  private async connect(brake: Brake): Promise<Run<C>> {
    const { shop, desire } = this
    const needless = desire.deleting && !holdsCloudObjects(shop)
    const logIn = (): Promise<Connection<C> | undefined> => login(shop, desire.cloud, brake.signal)
    // A last search for what a late request made is no reason to hold a delete back.
    const searching = needless && shop.state.head.lostRequests?.length
    const connection = needless ? (searching ? await logIn().catch(() => undefined) : undefined) : await logIn()
    const run = new Run(shop, connection, { signal: brake.signal, abandon: brake.abandon })
    await noteOtherHolders(run)
    return run
  }

  private async fence(): Promise<void> {
    await this.shop.state.journal.fence()
    this.inherited = false
  }

  private concludeCancel(operation: Operation): void {
    stall(this.shop, operation, reportFailure(new Failure('Cancelled', 'Cancelled on request')))
  }

  private preparing(proposal: Proposal): Job {
    const { state } = this.shop
    const { head } = state
    const { policy } = this.desire
    const facts = [proposal.subject, this.credentials(), policy.dryRun, policy.requireApproval]
    const id = JSON.stringify([...facts, head.serial, head.operation?.kind, head.plan?.approved, head.recovery])
    const input = this.inputs.current
    const run = async (brake: Brake): Promise<Block | void> => {
      const { opening } = proposal
      const { kind, revision } = opening
      const connected = await this.connect(brake)
      const compiled = revision === undefined ? undefined : this.inputs.compile(revision)
      if (compiled && (kind === 'create' || kind === 'update')) await checkLookups(connected, compiled)
      const twin = compiled && (await requireNoTwin(connected, opening, compiled))
      if (twin) return twin
      const { block, ...granted } = converges(kind) ? await authorise(connected, proposal, compiled, policy) : {}
      if (block) return block
      if (input && input.revision === revision) state.addRevision(revision, input.text)
      await state.flush()
      brake.signal.throwIfAborted()
      proposal.accept()
      if (converges(kind)) this.upkeep.forget(kind)
      return open(this.shop, { ...opening, ...granted }, proposal.reason)
    }
    return { id, run, demanding: true }
  }

  private performing(operation: Operation): Job {
    const { head } = this.shop.state
    const run = async (brake: Brake): Promise<Block | void> => {
      const connected = await this.connect(brake).catch((error: unknown) => {
        if (!head.pending.force || brake.signal.aborted) throw error
      })
      if (!connected) return letGo(this.shop, 'Deleted by force, without reaching the cloud')
      this.effort = new Effort(
        connected,
        operation,
        brake,
        () => rollsBack(operation, this.desire.policy) && head.pointOfNoReturn === undefined,
      )
      return perform(this.effort, this.inputs, () => this.desire.policy).finally(() => (this.effort = undefined))
    }
    // A try at deleting that is under way may have looked before the cause of the retry was mended.
    const retried = operation.kind === 'delete' && head.answers.retry?.value
    return { id: `perform ${head.serial} ${this.credentials()} ${head.pending.force} ${retried}`, run, demanding: true }
  }
}

async function noWork(): Promise<void> {}
