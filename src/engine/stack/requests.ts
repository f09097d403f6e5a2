import { didYouMean } from '../../hot/core/suggest.ts'
import type { StackContext } from '../context/stack-context.ts'
import { describeFound, describeLostValues } from '../graph/found-objects.ts'
import { type DesiredState, type RequestName, REQUESTS } from '../model/desired-state.ts'
import type { Answer } from '../model/stack-status.ts'
import type { Instance } from '../machine/instance.ts'
import type { State } from '../state/state.ts'
import { goesOnForMarks } from '../machine/next-operation.ts'
import type { DesiredRevision, Revisions } from './revisions.ts'
import { setStatus, withdrawMarks } from './transitions.ts'

const REMEMBERED = 100
const WHILE_DELETING: readonly RequestName[] = ['force-delete', 'retry', 'clear-hook', 'approve', 'claim']

type Reply = Omit<Answer, 'value'>

export interface Asked {
  readonly context: StackContext
  readonly desired: DesiredState
  readonly inputs: Revisions
  /** The subjects of the changes that are waiting to begin. */
  readonly proposed: () => readonly string[]
}

const accepted = (message: string): Reply => ({ result: 'Accepted', message })
const refused = (message: string): Reply => ({ result: 'Refused', message })
const ignored = (message: string): Reply => ({ result: 'Ignored', message })

export function unanswered(
  { record }: State,
  { requests }: DesiredState<unknown>,
  name: RequestName,
): string | undefined {
  const value = requests.get(name)
  return value === undefined || value === '' || record.handled[name]?.includes(value) ? undefined : value
}

export function answer(state: State, name: RequestName, value: string, reply: Reply): void {
  const { record } = state
  record.handled[name] = [...new Set([...(record.handled[name] ?? []), value])].slice(-REMEMBERED)
  record.answers[name] = { value, ...reply }
  record.withdrawn = record.withdrawn?.filter((other) => other !== name)
  state.addEvent('', `REQUEST_${reply.result.toUpperCase()}`, `${name}: ${reply.message}`, true)
  state.touchRecord()
}

/** Acts on each new request by changing the head, and gives the names of those answered. `check` is answered when done. */
export function takeRequests(asked: Asked, atCreation: boolean): RequestName[] {
  const { context, desired } = asked
  finishCancel(asked)
  return REQUESTS.filter((name) => {
    const value = desired.requests.get(name) ?? ''
    if (value === '') noteWithdrawal(context.state, name)
    const reply = value === '' ? undefined : replyTo(asked, name, value, atCreation)
    if (reply) answer(context.state, name, value, reply)
    return reply !== undefined && reply.result !== 'Ignored'
  })
}

function noteWithdrawal(state: State, name: RequestName): void {
  const { record } = state
  if (!record.answers[name] || record.withdrawn?.includes(name)) return
  record.withdrawn = [...(record.withdrawn ?? []), name]
  state.touchRecord()
}

function replyTo(asked: Asked, name: RequestName, value: string, atCreation: boolean): Reply | undefined {
  const { record } = asked.context.state
  const { deleting } = asked.desired
  // These two name the HeatStack's uid, so they cannot be left over from another, and have no other value to take.
  const namesUid = name === 'claim' || name === 'start-over'
  if (record.answers[name]?.value === value && !record.withdrawn?.includes(name)) return undefined
  if (record.handled[name]?.includes(value) && !namesUid) {
    return ignored(
      'This value was used before, and each works once. Set a new one, such as the time or @ and a new token',
    )
  }
  if (atCreation && !deleting && !namesUid) return ignored('It was there when the stack was created')
  if (deleting && !WHILE_DELETING.includes(name)) return refused('The stack is being deleted')
  return HANDLERS[name](asked, value)
}

const withoutToken = (value: string): string => value.split('@', 1)[0]?.trim() ?? ''
const pathsIn = ({ secrets }: State, value: string): string[] =>
  withoutToken(value)
    .split(',')
    .map((path) => secrets.realPath(path.trim()))

function cancel({ context, desired, inputs, proposed }: Asked): Reply {
  const { record } = context.state
  const awaited = desired.notReady !== undefined && desired.notReady.reason !== 'Invalid'
  const waiting = awaited || proposed().length > 0 || record.pending.queue.length > 0 || record.hold?.retryable
  if (!record.operation && !waiting && record.marks.length === 0) return ignored('Nothing is running')
  withdrawMarks(context.state)
  record.pending = { queue: [], cancelAt: awaited ? desired.generation : undefined }
  if (record.operation) {
    record.operation.cancelled = true
    record.attempted = inputs.current?.key ?? record.attempted
    return accepted('Cancelling the operation')
  }
  withhold(context, inputs.current)
  return accepted('What was waiting to start will not')
}

/** Keeps the stack from going to this input. */
function withhold({ state, clock }: StackContext, input: DesiredRevision | undefined): void {
  const { record } = state
  record.attempted = input?.key ?? record.attempted
  if (!record.clean || record.applied !== (input?.revision ?? record.applied)) {
    record.hold = { reason: 'Cancelled', message: 'Cancelled on request', since: clock.now(), retryable: false }
  } else if (record.hold) record.hold = { ...record.hold, retryable: false }
  state.touchRecord()
}

function finishCancel({ context, desired, inputs }: Asked): void {
  const { pending } = context.state.record
  if (pending.cancelAt === undefined || desired.notReady || !inputs.current) return
  if (pending.cancelAt === desired.generation) withhold(context, inputs.current)
  pending.cancelAt = undefined
  context.state.touchRecord()
}

function rollback(asked: Asked): Reply {
  const {
    context: { state },
    inputs,
  } = asked
  const { record } = state
  // There is nothing to go back from, and the first operation must be the create, which searches the cloud.
  if (record.serial === 0) return cancel(asked)
  const { operation, hold } = record
  if (operation?.kind === 'rollback' && !operation.cancelled) {
    operation.automatic = false
    withdrawMarks(state)
    return ignored('A rollback is running already')
  }
  if (record.clean && hold && record.rollbackTo) {
    record.hold = { ...hold, retryable: false }
    withdrawMarks(state)
    return ignored('The stack is rolled back already')
  }
  // A revision that is invalid, or has not begun, is the one to back away from.
  const healthy = record.clean && !hold && inputs.current?.revision === record.applied
  if (healthy && record.previous === undefined) return refused('There is no earlier good revision to go back to')
  withdrawMarks(state)
  if (operation) operation.cancelled = true
  record.pending = {
    rollback: record.rollbackTo ?? { revision: healthy ? record.previous : record.applied },
    queue: record.pending.queue,
  }
  record.attempted = inputs.current?.key ?? record.attempted
  return accepted('Rolling back')
}

function resolvePaths(state: State, value: string): Instance[] | Reply {
  const instances: Instance[] = []
  for (const path of pathsIn(state, value)) {
    const instance = state.at(path).at(-1)
    if (!instance)
      return refused(
        `There is no resource "${path}".${didYouMean(
          path,
          state.current().map((each) => each.path),
        )}`,
      )
    instances.push(instance)
  }
  return instances
}

function markUnhealthy({ context: { state } }: Asked, value: string): Reply {
  const { record } = state
  const instances = resolvePaths(state, value)
  if (!Array.isArray(instances)) return instances
  const external = instances.find(({ ownership }) => ownership === 'external')
  if (external) return refused(`${external.path} is external, so the stack cannot replace it`)
  // While a replacement is unfinished, the older instances would otherwise come back into service.
  const keys = instances.flatMap(({ path }) => state.at(path).map(({ key }) => key))
  record.marks = [...new Set([...record.marks, ...keys])]
  record.pending.mend = true
  for (const { path } of instances) state.addEvent(path, 'CHECK_FAILED', 'marked unhealthy', true)
  const when = record.clean || record.operation || goesOnForMarks(record) ? '' : ' at the next retry or new revision'
  return accepted(`Marked ${instances.map(({ path }) => path).join(', ')} for replacement${when}`)
}

function markHealthy({ context: { state } }: Asked, value: string): Reply {
  const { record } = state
  const instances = resolvePaths(state, value)
  if (!Array.isArray(instances)) return instances
  const unwell = instances.filter(({ key, status }) => record.marks.includes(key) || status === 'FAILED')
  if (unwell.length === 0) return ignored('It is neither marked nor failed')
  const busy = unwell.find(({ path }) => state.at(path).some(({ key }) => record.operation?.marks?.includes(key)))
  if (busy) return refused(`${busy.path} is being replaced already; cancel or roll back first`)
  const unborn = unwell.find(({ id }) => id === '')
  if (unborn) return refused(`${unborn.path} was never created, so there is nothing to accept`)
  for (const instance of unwell) {
    record.marks = record.marks.filter((key) => state.byKey(key)?.path !== instance.path)
    if (instance.status === 'FAILED' && instance.kind !== 'composite') {
      Object.assign(instance, {
        broken: undefined,
        ready: true,
        action: 'CHECK',
        status: 'COMPLETE',
        reason: 'marked healthy',
      })
      state.touch(instance)
    }
    state.addEvent(instance.path, 'CHECK_COMPLETE', 'marked healthy', true)
  }
  if (record.marks.length === 0) record.pending.mend = undefined
  return accepted(`Marked ${unwell.map(({ path }) => path).join(', ')} healthy`)
}

function retry({ context: { state }, desired }: Asked): Reply {
  const { record } = state
  const running = record.operation && !record.operation.cancelled ? record.operation.kind : undefined
  if (running === 'delete') setStatus(state, { kind: running }, 'IN_PROGRESS', 'Deleting all resources')
  if (desired.deleting) return accepted('Trying the deletion again')
  record.fetched &&= { id: '' }
  if ((running === 'create' || running === 'update') && !record.failure)
    return accepted('The stack is converging already')
  Object.assign(record, { setback: undefined, powerAttempted: undefined })
  Object.assign(record.pending, { retry: true, cancelAt: undefined })
  return accepted('Converging again')
}

function approve({ context: { state }, desired, proposed }: Asked, value: string): Reply {
  const { plan } = state.record
  if (!plan || !proposed().includes(plan.subject)) return refused('No such plan is awaiting approval')
  if (plan.id !== value.trim()) return refused(`The plan that is awaiting approval is ${plan.id}`)
  if (desired.policy.dryRun) {
    // The id is used up, so the plan needs a new one.
    state.record.plan = undefined
    return refused('spec.dryRun is set, so nothing is applied')
  }
  plan.approved = true
  return accepted(`Applying plan ${plan.id}`)
}

function clearHook({ context: { state, notifier } }: Asked, value: string): Reply {
  const { operation } = state.record
  const paths = pathsIn(state, value)
  const idle = paths.find((path) => !operation?.waiting.some((waiting) => waiting.path === path))
  if (!operation || idle !== undefined) return refused(`"${idle}" is not waiting at a hook`)
  const passed = operation.waiting.filter(({ path }) => paths.includes(path))
  operation.waiting = operation.waiting.filter((waiting) => !passed.includes(waiting))
  operation.cleared.push(...passed.map(({ path, hook }) => `${hook} ${path}`))
  notifier.notify()
  return accepted(`Cleared ${passed.map(({ path, hook }) => `${hook} of ${path}`).join(', ')}`)
}

function onSnapshot(kind: 'snapshot' | 'restore' | 'delete-snapshot'): (asked: Asked, value: string) => Reply {
  return ({ context: { state } }, value): Reply => {
    const { record } = state
    const name = withoutToken(value)
    const found = record.snapshots.find((snapshot) => snapshot.name === name)
    const queued = record.pending.queue.some((entry) => entry.kind === 'snapshot' && entry.snapshot === name)
    if (name === '') return refused('The value must begin with the name of the snapshot')
    if (kind === 'snapshot' && (found || queued)) return refused(`There is a snapshot "${name}" already`)
    if (kind === 'snapshot' && (!record.clean || record.applied === undefined)) {
      return refused('Only a stack whose last operation completed can have a snapshot taken')
    }
    if (kind !== 'snapshot' && !found) return refused(`There is no snapshot "${name}"`)
    if (kind === 'restore' && found?.status !== 'COMPLETE') return refused(`Snapshot "${name}" is not complete`)
    record.pending.queue.push({ kind, snapshot: name })
    return accepted(
      `${{ snapshot: 'Taking', restore: 'Restoring', 'delete-snapshot': 'Deleting' }[kind]} snapshot "${name}"`,
    )
  }
}

function forceDelete({ context: { state }, desired }: Asked): Reply {
  if (!desired.deleting) return refused('The stack is not being deleted')
  state.record.pending.force = true
  return accepted('Deleting what can be deleted, then letting go')
}

function onLostState(choice: 'claim' | 'start-over'): (asked: Asked, value: string) => Reply {
  return ({ context: { state } }, value): Reply => {
    const { record } = state
    const { found, owner = value } = record
    const open = record.serial === 0
    if (value !== owner) {
      return open
        ? refused(`The value must be this HeatStack's uid, ${owner}`)
        : ignored('This HeatStack has its state')
    }
    if (!open)
      return choice === 'claim'
        ? accepted('This HeatStack is in charge of its state.')
        : ignored('This HeatStack has its state')
    record.recovery = choice
    if (choice === 'start-over') {
      record.found = undefined
      return accepted(found ? `Building anew, and leaving ${describeFound(found.objects)}` : 'Building anew')
    }
    const lost = found?.lostValues.length ? `; ${describeLostValues(found.lostValues)}` : ''
    return accepted(`Taking back the objects that a stack of this name made${lost}`)
  }
}

const HANDLERS: Readonly<Record<RequestName, (asked: Asked, value: string) => Reply | undefined>> = {
  cancel,
  rollback,
  'mark-unhealthy': markUnhealthy,
  'mark-healthy': markHealthy,
  retry,
  check: (): undefined => undefined,
  approve,
  'clear-hook': clearHook,
  snapshot: onSnapshot('snapshot'),
  restore: onSnapshot('restore'),
  'delete-snapshot': onSnapshot('delete-snapshot'),
  'force-delete': forceDelete,
  claim: onLostState('claim'),
  'start-over': onLostState('start-over'),
}
