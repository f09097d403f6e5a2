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

const takeSchema = z.object({
  name: z
    .string()
    .max(255)
    .refine((name) => name.isWellFormed())
    .nullish(),
})

function snapshotsOf(call: Call, stack: LiveStack, path = ''): Promise<ShownSnapshot[]> {
  return call.services.reader.run('snapshots', requestFor(call, stack, path))
}

async function requestedSnapshot(call: Call, stack: LiveStack, path = ''): Promise<ShownSnapshot> {
  const { snapshot: id = '' } = call.parts
  const found = (await snapshotsOf(call, stack, path)).find(({ row }) => row.id === id)
  if (!found) throw notFound('Snapshot', id)
  return found
}

async function list(call: Call): Promise<Reply> {
  const { stack, path } = await findExisting(call)
  return { body: { snapshots: (await snapshotsOf(call, stack, path)).map(({ row }) => row) } }
}

async function show(call: Call): Promise<Reply> {
  const { stack, path } = await findExisting(call)
  return { body: { snapshot: (await requestedSnapshot(call, stack, path)).row } }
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

async function remove(call: Call): Promise<Reply> {
  await call.services.writer.change(await findRoot(call), async (stack): Promise<Change> => {
    requireIdle(stack)
    return requested('SNAPSHOT', 'delete-snapshot', (await requestedSnapshot(call, stack)).storedName)
  })
  return { status: 204 }
}

export const snapshotRoutes: readonly Route[] = [
  route('GET', `${STACK}/snapshots`, list),
  route('POST', `${STACK}/snapshots`, take),
  route('GET', `${STACK}/snapshots/:snapshot`, show),
  route('DELETE', `${STACK}/snapshots/:snapshot`, remove),
  route('POST', `${STACK}/snapshots/:snapshot/restore`, restore),
]
