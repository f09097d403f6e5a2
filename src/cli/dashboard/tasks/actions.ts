import { z } from 'zod'
import { approvalOf, pendingPlan } from '../../../client/change/approval.ts'
import { checkManagedEdit } from '../../../client/change/managed-edit.ts'
import { type PowerState, setPowerState } from '../../../client/change/power.ts'
import {
  deleteSnapshotQuestion,
  replaceQuestion,
  restoreQuestion,
  rollbackQuestion,
} from '../../../client/change/questions.ts'
import type { LiveStack } from '../../../client/cluster/cluster.ts'
import { sendRequest } from '../../../client/cluster/requests.ts'
import { type DeletionCandidate, findCandidate } from '../../../client/delete/candidate.ts'
import { deleteStack, deletionEffect, objectsWithData } from '../../../client/delete/delete.ts'
import type { StackDetails } from '../../../client/inspect/stack-details.ts'
import { UserError } from '../../../client/user-error.ts'
import { isWithin } from '../../../engine/model/path.ts'
import type { ResourceRow } from '../../../engine/model/stack-status.ts'
import { snapshotName } from '../../options/options.ts'
import type { Session } from '../session/session.ts'
import { checkedBy, stackName, task } from '../session/task.ts'

const action = z.discriminatedUnion('kind', [
  z.object({ kind: z.enum(['retry', 'cancel', 'rollback', 'check', 'suspend', 'resume']) }),
  z.object({ kind: z.literal('delete'), force: z.boolean().optional() }),
  // The subject is a plan's id, paths, or a snapshot's name.
  z.object({ kind: z.enum(['approve', 'mark-unhealthy', 'mark-healthy', 'clear-hook']), subject: z.string().min(1) }),
  z.object({ kind: z.enum(['snapshot', 'restore', 'delete-snapshot']), subject: checkedBy(snapshotName) }),
])

export type Action = z.output<typeof action>

/** `uid` is that of the HeatStack that the page shows, and is empty for an abandoned stack. */
const command = stackName.extend({ uid: z.string(), action })

type Command = z.output<typeof command>

/** What a person must read before an action. */
export interface Consequences {
  readonly question: string
  readonly dataLoss?: readonly Pick<ResourceRow, 'path' | 'type' | 'physicalId'>[]
  readonly notes?: readonly string[]
  /** It may destroy data that `dataLoss` does not list. */
  readonly mayLoseMore?: boolean
}

/** What a person has agreed to. */
const agreement = z.object({ question: z.string(), losesData: z.boolean() })

type Agreement = z.output<typeof agreement>

function agreementTo({ question, dataLoss = [], mayLoseMore = false }: Consequences): Agreement {
  return { question, losesData: mayLoseMore || dataLoss.length > 0 }
}

/** The objects are not compared, or a stack that keeps making volumes could never be deleted. */
function requireAgreed(agreed: Agreement | undefined, consequences: Consequences): void {
  const { question, losesData } = agreementTo(consequences)
  if (agreed?.question === question && (agreed.losesData || !losesData)) return
  throw new UserError('the stack has changed since you were asked, so nothing was done. Read what this does now.')
}

const powerStateOf = ({ kind }: Action): PowerState => (kind === 'suspend' ? 'Suspended' : 'Running')

function checkPowerEdit(stack: LiveStack, wanted: Action): string | undefined {
  return checkManagedEdit(stack, { ...stack.spec, powerState: powerStateOf(wanted) })
}

async function candidateFor(
  session: Session,
  { namespace, name, uid }: Omit<Command, 'action'>,
): Promise<DeletionCandidate> {
  const candidate = await findCandidate(session.in({ namespace }), name, {})
  if (uid === (candidate.kind === 'live' ? candidate.details.metadata.uid : '')) return candidate
  throw new UserError(`${name} is no longer the stack that this page showed, so nothing was done`)
}

function ofDeletion(candidate: DeletionCandidate, force = false): Consequences {
  const { name } = candidate
  const effect = deletionEffect(candidate)
  if (effect.kind === 'keep') {
    return { question: `Delete the HeatStack ${name}? Its resources stay in the cloud, because ${effect.because}.` }
  }
  const { dataLoss, snapshots, incomplete, trackedBy } = effect
  const isPaused = candidate.kind === 'live' && candidate.details.spec.paused
  const notes = [
    snapshots.length > 0 && `These snapshots are deleted too: ${snapshots.join(', ')}.`,
    incomplete && 'It may hold data that status does not show.',
    trackedBy !== undefined && `${trackedBy} tracks it, and may create it again, empty.`,
    force && 'What cannot be deleted stays in the cloud, owned by no stack.',
    isPaused && 'It is paused, so nothing happens until spec.paused is false.',
  ].filter((note) => note !== false)
  const mayLoseMore = incomplete || snapshots.length > 0
  return { question: `Delete ${name}, and destroy its resources in the cloud?`, dataLoss, notes, mayLoseMore }
}

function ofRollback(details: StackDetails): Consequences {
  const question = rollbackQuestion(details)
  const dataLoss = objectsWithData(details.state, details.resources)
  const isIncomplete = details.whyNoState !== undefined
  if (!details.status.revision?.applied) return { question, dataLoss, mayLoseMore: isIncomplete }
  // Only the operator plans a rollback, and it asks no approval for a server's own disks.
  const mayLoseMore = isIncomplete || dataLoss.length > 0
  return {
    question,
    mayLoseMore,
    notes: mayLoseMore ? ['An object that this deletes or replaces loses its data.'] : [],
  }
}

/** Undefined for an action that needs no confirmation. */
function ofChange(details: StackDetails, wanted: Action): Consequences | undefined {
  const { name } = details.metadata
  switch (wanted.kind) {
    case 'rollback':
      return ofRollback(details)
    case 'mark-unhealthy': {
      const dataLoss = objectsWithData(details.state, details.resources).filter(({ path }) =>
        isWithin(path, wanted.subject),
      )
      return {
        question: replaceQuestion(name, wanted.subject),
        dataLoss,
        mayLoseMore: details.whyNoState !== undefined,
      }
    }
    case 'restore':
      return { question: restoreQuestion(name, wanted.subject), mayLoseMore: true }
    case 'delete-snapshot':
      return { question: deleteSnapshotQuestion(name, wanted.subject), mayLoseMore: true }
    case 'suspend': {
      const warning = checkPowerEdit(details, wanted)
      return {
        question: `Suspend ${name}? Its servers stop serving until it is resumed.`,
        notes: warning ? [warning] : [],
      }
    }
    default:
      return undefined
  }
}

export const consequences = task(command, async (session, { action: wanted, ...target }) => {
  const found =
    wanted.kind === 'delete'
      ? ofDeletion(await candidateFor(session, target), wanted.force)
      : ofChange(await session.details(target), wanted)
  if (!found) throw new UserError(`${wanted.kind} needs no confirmation`)
  return { ...found, agreement: agreementTo(found) }
})

const agreedCommand = command.extend({ agreed: agreement.optional() })

/** Gives the operator's answer, or says what has begun. */
export const act = task(
  agreedCommand,
  async (session, { action: wanted, agreed, ...target }): Promise<{ message: string }> => {
    const cluster = session.in(target)
    if (wanted.kind === 'delete') {
      const candidate = await candidateFor(session, target)
      requireAgreed(agreed, ofDeletion(candidate, wanted.force))
      await deleteStack(cluster, candidate, { force: wanted.force })
      return { message: `Deleting ${target.name}` }
    }
    const now = agreed && ofChange(await session.details(target), wanted)
    if (now) requireAgreed(agreed, now)
    const stack = await session.live(target)
    if (wanted.kind === 'suspend' || wanted.kind === 'resume') {
      const warning = checkPowerEdit(stack, wanted)
      await setPowerState(cluster, stack, powerStateOf(wanted))
      return { message: warning ?? `${wanted.kind === 'suspend' ? 'Suspending' : 'Resuming'} ${target.name}` }
    }
    const subject = 'subject' in wanted ? wanted.subject : undefined
    const request =
      wanted.kind === 'approve' ? approvalOf(pendingPlan(stack, wanted.subject)) : { name: wanted.kind, subject }
    const { message } = await sendRequest(cluster, stack, request)
    return { message }
  },
)
