import { notFound } from '../protocol/errors.ts'
import { positionOf } from '../protocol/event-ids.ts'
import { eventRow, selectEvents, STACK_TYPE } from '../protocol/event-rows.ts'
import { stackUrl } from '../protocol/links.ts'
import { stackDetails } from '../stacks/stack-row.ts'
import type { StackFacts } from '../stacks/summary.ts'
import type { StackDocument } from '../worker/tasks.ts'
import { findStack, requestFor } from './find-stack.ts'
import { type Call, type Method, type Reply, type Route, route, STACK } from './route.ts'

/** Later than any event that the stack had, so that a client which waits for the delete gets it after its marker. */
const LAST_SEQUENCE = 2 ** 40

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

function serves(document: StackDocument): Route['handle'] {
  return async (call) => {
    const found = await findStack(call)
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
  ...(['template', 'environment', 'files', 'outputs', 'resources', 'events'] as const).map((name) =>
    route('GET', `${STACK}/${name}`, serves(name)),
  ),
  route('GET', `${STACK}/export`, serves('export'), { needsWriter: true }),
  route('GET', `${STACK}/outputs/:output`, serves('output')),
  route('GET', `${STACK}/resources/:resource`, serves('resource')),
  route('GET', `${STACK}/resources/:resource/metadata`, serves('metadata')),
  route('GET', `${STACK}/resources/:resource/events`, serves('events')),
  route('GET', `${STACK}/resources/:resource/events/:event`, serves('event')),
]
