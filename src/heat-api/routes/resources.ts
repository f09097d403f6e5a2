import { z } from 'zod'
import { statusOf } from '../../api/heat-stack.ts'
import { ApiError } from '../protocol/errors.ts'
import { parseBody } from '../protocol/json.ts'
import type { LiveStack } from '../stacks/summary.ts'
import type { Change } from '../stacks/writer.ts'
import { findOwn, requestFor } from './find-stack.ts'
import { requireIdle } from './preconditions.ts'
import { type Call, type Reply, type Route, route, STACK } from './route.ts'

const markSchema = z.strictObject({
  mark_unhealthy: z.union([z.boolean(), z.stringbool({ truthy: ['true'], falsy: ['false'] })]),
  resource_status_reason: z.string().nullish(),
})

async function mark(call: Call): Promise<Reply> {
  const { writer, reader } = call.services
  const { mark_unhealthy: isUnhealthy, resource_status_reason: reason } = parseBody(markSchema, call.body)
  const found = await findOwn(call)
  const { path: value } = await reader.run('resourcePath', requestFor(call, found.stack, found.path))
  const request = isUnhealthy ? 'mark-unhealthy' : 'mark-healthy'
  const stored = await writer.change(found.stack, (stack): Change => {
    requireIdle(stack)
    return {
      requests: {
        [request]: { value, reason: (reason || 'state changed by resource_mark_unhealthy api').slice(0, 255) },
      },
    }
  })
  await writer.untilAnswered(found.stack, stored, request)
  return { body: null }
}

/** The status may be behind the events, and lists only the first hooks. The operator refuses a resource that is not waiting. */
function waitsAtAnother({ object }: LiveStack, path: string, hook: string): boolean {
  const waiting = statusOf(object).hooks?.filter((each) => each.path === path) ?? []
  return waiting.length > 0 && !waiting.some((each) => each.hook === hook)
}

async function signal(call: Call): Promise<Reply> {
  const { writer, reader } = call.services
  const { stack, path: stackPath } = await findOwn(call)
  const toClear = await reader.run('signal', { ...requestFor(call, stack, stackPath), body: call.body })
  if (!toClear) return { body: null }
  const { path, hook } = toClear
  if (!/^(pre|post)-(create|update|delete)$/.test(hook) || waitsAtAnother(stack, path, hook)) {
    throw new ApiError(400, 'InvalidBreakPointHook', `The "${hook}" hook is not defined on ${path}`)
  }
  await writer.untilAnswered(
    stack,
    await writer.change(stack, () => ({ requests: { 'clear-hook': { value: path } } })),
    'clear-hook',
  )
  return { body: null }
}

export const resourceRoutes: readonly Route[] = [
  route('PATCH', `${STACK}/resources/:resource`, mark),
  route('POST', `${STACK}/resources/:resource/signal`, signal),
]
