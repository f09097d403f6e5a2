import { type RequestName, REQUESTS } from '../model/desired-state.ts'
import { answer, ignored, refused, type Reply } from './answers.ts'
import type { LiveStack } from './facts.ts'
import { clearHook, markHealthy, markUnhealthy } from './resource-requests.ts'
import {
  approve,
  cancel,
  chooseRecovery,
  forceDelete,
  queueSnapshotRequest,
  retry,
  rollback,
  update,
} from './stack-requests.ts'

const WHILE_DELETING: readonly RequestName[] = ['force-delete', 'retry', 'clear-hook', 'approve', 'claim']

/** Acts on each new request annotation, and gives the names of those that were accepted or refused. */
export function takeRequests(stack: LiveStack, isNewStack: boolean): RequestName[] {
  const { context, desired, revisions } = stack
  const { state, clock } = context
  if (!desired.notReady && revisions.current) {
    const { generation } = desired
    state.dispatch({ kind: 'awaited-input-read', input: revisions.current, generation, time: clock.now() })
  }
  return REQUESTS.filter((name) => {
    const value = desired.requests.get(name) ?? ''
    if (value === '') state.dispatch({ kind: 'request-withdrawn', name })
    const reply = value === '' ? undefined : replyTo(stack, name, value, isNewStack)
    if (reply) answer(state, name, value, reply)
    return reply !== undefined && reply.result !== 'Ignored'
  })
}

function replyTo(stack: LiveStack, name: RequestName, value: string, isNewStack: boolean): Reply | undefined {
  const { record } = stack.context.state
  const { deleting } = stack.desired
  // These two name the HeatStack's uid, so they cannot be left over from another, and have no other value to take.
  const namesUid = name === 'claim' || name === 'start-over'
  if (record.answers[name]?.value === value && !record.withdrawn?.includes(name)) return undefined
  if (record.handled[name]?.includes(value) && !namesUid) {
    return ignored(
      'This value was used before, and each works once. Set a new one, such as the time or @ and a new token',
    )
  }
  if (isNewStack && !deleting && !namesUid) return ignored('It was there when the stack was created')
  if (deleting && !WHILE_DELETING.includes(name)) return refused('The stack is being deleted')
  return handle(stack, name, value)
}

function handle(stack: LiveStack, name: RequestName, value: string): Reply | undefined {
  const { state } = stack.context
  switch (name) {
    case 'cancel':
      if (value.startsWith('drain@')) stack.operation?.cancellation.drainBeforeCancel()
      return cancel(stack)
    case 'rollback':
      return rollback(stack)
    case 'retry':
      return retry(stack)
    case 'update':
      return update(state, value)
    case 'approve':
      return approve(stack, value)
    case 'force-delete':
      return forceDelete(stack)
    case 'mark-unhealthy':
      return markUnhealthy(state, value, stack.desired.policy)
    case 'mark-healthy':
      return markHealthy(state, value)
    case 'clear-hook':
      return clearHook(stack.context, value)
    case 'snapshot':
    case 'restore':
    case 'delete-snapshot':
      return queueSnapshotRequest(stack, name, value)
    case 'claim':
    case 'start-over':
      return chooseRecovery(state, name, value)
    case 'check':
      // The drift check answers it when it is done.
      return undefined
  }
}
