import { randomUUID } from 'node:crypto'
import { z } from 'zod'
import { notFound, notSupported } from '../protocol/errors.ts'
import { parseBody, timeOf } from '../protocol/json.ts'
import type { ShownSnapshot } from '../reading/snapshots.ts'
import { snapshotName } from '../stacks/names.ts'
import type { LiveStack } from '../stacks/summary.ts'
import type { Change } from '../stacks/writer.ts'
import { requested } from './actions.ts'
import { findExisting, findRoot, requestFor } from './find-stack.ts'
import { credentialForInput, requireIdle } from './preconditions.ts'
import { type Call, type Reply, type Route, route, STACK } from './route.ts'

const LONGEST_REASON = 4096

const takeSchema = z.object({
  name: z
    .string()
    .max(255)
    .refine((name) => name.isWellFormed())
    .nullish(),
})

async function requestedSnapshot(call: Call, stack: LiveStack): Promise<ShownSnapshot> {
  const { snapshot: id = '' } = call.parts
  const snapshots = await call.services.reader.run('snapshots', requestFor(call, stack))
  const found = snapshots.find(({ row }) => row.id === id)
  if (!found) throw notFound('Snapshot', id)
  return found
}

function serves(document: 'snapshots' | 'snapshot'): Route['handle'] {
  return async (call) => {
    const { stack, path } = await findExisting(call)
    return { body: await call.services.reader.run('document', { ...requestFor(call, stack, path), document }) }
  }
}

async function take(call: Call): Promise<Reply> {
  const { writer } = call.services
  const { name } = parseBody(takeSchema, call.body)
  const [stack, id] = [await findRoot(call), randomUUID()]
  const stored = await writer.change(stack, (current): Change => {
    requireIdle(current)
    if (/^(CREATE|UPDATE|ADOPT|ROLLBACK|RESTORE)_FAILED$/.test(current.status))
      throw notSupported(`A stack whose status is ${current.status} cannot have a snapshot taken.`)
    return requested('SNAPSHOT', 'snapshot', snapshotName(id, name ?? undefined))
  })
  await writer.untilAnswered(stack, stored, 'snapshot')
  return {
    body: {
      id,
      name: name ?? null,
      status: 'IN_PROGRESS',
      status_reason: null,
      data: null,
      creation_time: timeOf(Date.now()),
    },
  }
}

async function restore(call: Call): Promise<Reply> {
  await call.services.writer.change(await findRoot(call), async (stack): Promise<Change> => {
    requireIdle(stack)
    const { storedName, row } = await requestedSnapshot(call, stack)
    if (row.status !== 'COMPLETE') throw notSupported(`A snapshot whose status is ${row.status} cannot be restored.`)
    const change = requested('RESTORE', 'restore', storedName)
    return {
      ...change,
      notes: { ...change.notes, updatedAt: Date.now() },
      credentialOf: await credentialForInput(call, stack),
    }
  })
  return { status: 202 }
}

/** As in Heat, the stack keeps its status, and takes other commands meanwhile. */
async function remove(call: Call): Promise<Reply> {
  const { writer } = call.services
  const root = await findRoot(call)
  const stored = await writer.change(root, async (stack): Promise<Change> => {
    requireIdle(stack)
    const { storedName: value } = await requestedSnapshot(call, stack)
    const { status, reason, command = { action: 'SNAPSHOT', time: Date.now() } } = stack
    return {
      notes: { command: { ...command, outcome: { status, reason: reason.slice(0, LONGEST_REASON) } } },
      requests: { 'delete-snapshot': { value } },
    }
  })
  await writer.untilAnswered(root, stored, 'delete-snapshot')
  return { status: 204 }
}

export const snapshotRoutes: readonly Route[] = [
  route('GET', `${STACK}/snapshots`, serves('snapshots')),
  route('POST', `${STACK}/snapshots`, take),
  route('GET', `${STACK}/snapshots/:snapshot`, serves('snapshot')),
  route('DELETE', `${STACK}/snapshots/:snapshot`, remove),
  route('POST', `${STACK}/snapshots/:snapshot/restore`, restore),
]
