import { z } from 'zod'
import { specSchema } from '../../api/spec.ts'
import { badRequest, notSupported } from '../protocol/errors.ts'
import { parseBody } from '../protocol/json.ts'
import { splitStatus } from '../protocol/query.ts'
import type { Command } from '../stacks/notes.ts'
import type { LiveStack } from '../stacks/summary.ts'
import type { Change } from '../stacks/writer.ts'
import { findRoot } from './find-stack.ts'
import { requireIdle } from './preconditions.ts'
import { type Call, type Reply, type Route, route, STACK } from './route.ts'

/** A command that one annotation carries. */
export function requested(action: string, request: NonNullable<Command['request']>, value = ''): Change {
  return { notes: { command: { action, time: Date.now(), request } }, requests: { [request]: { value } } }
}

function switchPower(stack: LiveStack, action: 'SUSPEND' | 'RESUME'): Change {
  const { status } = stack
  requireIdle(stack)
  if (status === `${action}_COMPLETE`) return {}
  const mayFollow = action === 'RESUME' ? /^(SUSPEND|RESUME)_/ : /^(SUSPEND|RESUME)_|_COMPLETE$/
  const isSuspended = specSchema.parse(stack.object.spec).powerState === 'Suspended'
  if (!mayFollow.test(status) && !isSuspended)
    throw notSupported(`A stack whose status is ${status} cannot ${action.toLowerCase()}.`)
  // The spec says so already, and the engine tries a failed one again only when it is asked.
  if (status === `${action}_FAILED`) return requested(action, 'retry')
  return {
    spec: { powerState: action === 'SUSPEND' ? 'Suspended' : 'Running' },
    notes: { command: { action, time: Date.now() } },
  }
}

function cancel({ status }: LiveStack, rollsBack: boolean): Change {
  const cancellable = rollsBack ? ['UPDATE_IN_PROGRESS'] : ['UPDATE_IN_PROGRESS', 'CREATE_IN_PROGRESS']
  if (!cancellable.includes(status)) throw notSupported(`Cancelling update when stack is ${status} is not supported.`)
  return rollsBack ? requested('ROLLBACK', 'rollback') : requested(splitStatus(status).action, 'cancel', 'drain')
}

function check(stack: LiveStack): Change {
  requireIdle(stack)
  return requested('CHECK', 'check')
}

const ACTIONS = new Map<string, (stack: LiveStack) => Change>([
  ['suspend', (stack) => switchPower(stack, 'SUSPEND')],
  ['resume', (stack) => switchPower(stack, 'RESUME')],
  ['check', check],
  ['cancel_update', (stack) => cancel(stack, true)],
  ['cancel_without_rollback', (stack) => cancel(stack, false)],
])

async function act(call: Call): Promise<Reply> {
  const [name = '', other] = Object.keys(parseBody(z.record(z.string(), z.unknown()), call.body))
  const action = ACTIONS.get(name)
  if (!action || other !== undefined)
    throw badRequest(`The body must name exactly one of ${[...ACTIONS.keys()].join(', ')}.`)
  await call.services.writer.change(await findRoot(call), action)
  return { body: null }
}

export const actionRoutes: readonly Route[] = [route('POST', `${STACK}/actions`, act)]
