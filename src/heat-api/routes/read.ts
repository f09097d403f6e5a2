import { notFound } from '../protocol/errors.ts'
import { positionOf } from '../protocol/event-ids.ts'
import { eventRow, selectEvents, STACK_TYPE } from '../protocol/event-rows.ts'
import { stackUrl } from '../protocol/links.ts'
import { stackDetails } from '../stacks/stack-row.ts'
import type { StackFacts } from '../stacks/summary.ts'
import type { StackDocument } from '../worker/tasks.ts'
import { findStack, type FoundStack, requestFor } from './find-stack.ts'
import { type Call, type Method, type Reply, type Route, route, STACK } from './route.ts'

/** Later than any event that the stack had, so that a client which waits for the delete gets it after its marker. */
const LAST_SEQUENCE = 2 ** 40
const QUICK_MILLIS = 1500

/** All that is left of a deleted stack is that it has been deleted. */
function ofDeleted({ base, query }: Call, stack: StackFacts, document: StackDocument): object {
  const { id, name, status, reason, deletedAt: time = 0 } = stack
  if (document === 'stack') return { stack: stackDetails(base, stack, {}) }
  if (document === 'resources' || document === 'outputs') return { [document]: [] }
  if (document !== 'events') throw notFound('Stack', name)
  const last = {
    position: positionOf(LAST_SEQUENCE, 'stackEnds'),
    time,
    stack,
    name,
    type: STACK_TYPE,
    physicalId: id,
    status,
    reason,
  }
  return {
    events: selectEvents(id, [last], query).map((event) =>
      eventRow(base, id, event, query.nestedDepth > 0 ? stack : undefined),
    ),
  }
}

/**
 * A client that waits asks for events right after its command, and then sleeps for five seconds. Holding that first answer
 * for a moment lets it see a quick operation end.
 */
async function findWhenQuickCommandEnds(call: Call): Promise<FoundStack> {
  const { directory } = call.services
  const found = await findStack(call)
  if (!found.stack?.command) return found
  const { metadata, command } = found.stack
  const left = Math.min(QUICK_MILLIS, command.time + QUICK_MILLIS - Date.now())
  if (left <= 0 || !found.stack.status.endsWith('_IN_PROGRESS')) return found
  const end = performance.now() + left
  while (performance.now() < end && directory.watched(metadata)?.status.endsWith('_IN_PROGRESS'))
    await directory.untilChanged(metadata, Math.max(1, Math.ceil(end - performance.now())))
  return findStack(call)
}

function serves(document: StackDocument, find = findStack): Route['handle'] {
  return async (call) => {
    const found = await find(call)
    if (!found.stack) return { body: ofDeleted(call, found.facts, document) }
    return {
      body: await call.services.reader.run('document', { ...requestFor(call, found.stack, found.path), document }),
    }
  }
}

/** Clients learn a stack's name and id from this redirect, and then repeat their request. */
function lookUp(method: Method, rest: string): Route {
  return route(method, `/stacks/:name${rest}`, async (call): Promise<Reply> => {
    const { facts } = await findStack(call)
    return { status: 302, location: stackUrl(call.base, facts) + rest + call.search }
  })
}

export const readRoutes: readonly Route[] = [
  ...(['GET', 'POST', 'PUT', 'PATCH', 'DELETE'] as const).map((method) => lookUp(method, '')),
  ...['resources', 'events', 'template', 'environment', 'files'].map((rest) => lookUp('GET', `/${rest}`)),
  lookUp('POST', '/actions'),
  route('GET', STACK, serves('stack')),
  ...(['template', 'environment', 'files', 'outputs', 'resources'] as const).map((name) =>
    route('GET', `${STACK}/${name}`, serves(name)),
  ),
  route('GET', `${STACK}/events`, serves('events', findWhenQuickCommandEnds)),
  route('GET', `${STACK}/export`, serves('export'), { needsWriter: true }),
  route('GET', `${STACK}/outputs/:output`, serves('output')),
  route('GET', `${STACK}/resources/:resource`, serves('resource')),
  route('GET', `${STACK}/resources/:resource/metadata`, serves('metadata')),
  route('GET', `${STACK}/resources/:resource/events`, serves('events')),
  route('GET', `${STACK}/resources/:resource/events/:event`, serves('event')),
]
