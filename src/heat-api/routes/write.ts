import { randomUUID } from 'node:crypto'
import { AS_IN_HEAT } from '../../api/heat-api-stack.ts'
import { statusOf } from '../../api/heat-stack.ts'
import { type SpecInput, specSchema } from '../../api/spec.ts'
import { pathOf, SECRETS } from '../../kube/objects.ts'
import { segmentName } from '../../store/segment.ts'
import type { PreparedInput } from '../input/prepare.ts'
import { ApiError, forbidden, notSupported } from '../protocol/errors.ts'
import { link, stackUrl } from '../protocol/links.ts'
import { heatStackName } from '../stacks/names.ts'
import type { Notes } from '../stacks/notes.ts'
import type { LiveStack } from '../stacks/summary.ts'
import { type Change, stackExists } from '../stacks/writer.ts'
import { findRoot, requestFor } from './find-stack.ts'
import { credentialForInput, credentialIfBroken, requireIdle } from './preconditions.ts'
import { type Call, type Reply, type Route, route, STACK } from './route.ts'

const LONGEST_DESCRIPTION = 4096

/** What a request leaves out stays as it is. */
function settingsIn({ timeout_mins: minutes, disable_rollback: keeps, description }: PreparedInput): {
  spec: Partial<SpecInput>
  notes: Pick<Notes, 'description' | 'timeoutMinutes'>
} {
  return {
    spec: { ...(minutes && { timeout: `${minutes}m` }), ...(keeps !== undefined && { rollbackOnFailure: !keeps }) },
    notes: { description: description.slice(0, LONGEST_DESCRIPTION), ...(minutes && { timeoutMinutes: minutes }) },
  }
}

function requireOwnProject({ caller, projectId }: Call): void {
  if (caller.projectId !== projectId) throw forbidden('A new stack needs a token of its own project.')
}

async function requireFreeName({ services }: Call, namespace: string, name: string): Promise<void> {
  const state = segmentName({ namespace, name: heatStackName(name) }, 0)
  const [stack, stored] = await Promise.all([
    services.directory.byName(namespace, name),
    services.client.find(pathOf(SECRETS, state), { metadataOnly: true }),
  ])
  if (stack) throw stackExists(name)
  if (stored)
    throw new ApiError(
      409,
      'StackExists',
      `The Stack (${name}) already exists: a HeatStack of that name is there, or was abandoned and has kept its state.`,
    )
}

async function create(call: Call): Promise<Reply> {
  const { caller, services, body, base, projectId } = call
  requireOwnProject(call)
  const prepared = await services.checker.run('prepare', { caller, namespace: call.namespace ?? projectId, body })
  const { name, input, formerId, tags } = prepared
  const namespace = await services.namespaces.ensure(projectId, caller)
  await requireFreeName(call, namespace, name)
  const id =
    formerId === undefined || (await services.directory.byId(namespace, formerId, true)) ? randomUUID() : formerId
  const { spec, notes } = settingsIn(prepared)
  const adopted = input.adopt && true
  await services.writer.create(
    caller,
    { namespace, name: heatStackName(name) },
    { id, name },
    {
      input,
      spec: { ...AS_IN_HEAT, ...spec, tags },
      notes: {
        ...notes,
        owner: caller.userName,
        adopted,
        command: { action: adopted ? 'ADOPT' : 'CREATE', time: Date.now() },
      },
    },
  )
  const location = stackUrl(base, { projectId, name, id })
  return { status: 201, location, body: { stack: { id, links: [link('self', location)] } } }
}

/** As in Heat, an update replaces what the last check found to be gone. */
function marksFor({ status, object }: LiveStack): Change['requests'] {
  const missing =
    status === 'CHECK_FAILED' ? statusOf(object).drift?.filter(({ kind }) => kind === 'Missing') : undefined
  return missing?.length ? { 'mark-unhealthy': { value: missing.map(({ path }) => path).join() } } : {}
}

function updates(isPatch: boolean): Route['handle'] {
  return async (call) => {
    const { caller, services, body } = call
    await services.writer.change(await findRoot(call), async (stack): Promise<Change> => {
      if (stack.status.startsWith('SUSPEND'))
        throw notSupported('Updating a stack when it is suspended is not supported.')
      requireIdle(stack, 'CREATE', 'UPDATE', 'ROLLBACK')
      const [prepared, credentialOf] = await Promise.all([
        services.checker.run('prepare', {
          caller,
          namespace: stack.metadata.namespace,
          body,
          stack: requestFor(call, stack).stack,
          isPatch,
        }),
        credentialForInput(call, stack),
      ])
      const { spec, notes } = settingsIn(prepared)
      const time = Date.now()
      return {
        input: prepared.input,
        credentialOf,
        spec: { ...spec, tags: prepared.tags ?? (isPatch ? [...stack.tags] : []) },
        notes: { ...notes, updatedAt: time, command: { action: 'UPDATE', time, request: 'update' } },
        requests: { ...marksFor(stack), update: { value: prepared.converge ? 'compare' : '' } },
      }
    })
    return { status: 202 }
  }
}

async function previewCreate(call: Call): Promise<Reply> {
  const { caller, services, body, base, projectId } = call
  requireOwnProject(call)
  return {
    body: await services.checker.run('previewCreate', { caller, namespace: call.namespace ?? projectId, body, base }),
  }
}

function previewsUpdate(isPatch: boolean): Route['handle'] {
  return async (call) => {
    const stack = await findRoot(call)
    const request = { ...requestFor(call, stack), namespace: stack.metadata.namespace, body: call.body, isPatch }
    return { body: await call.services.checker.run('previewUpdate', request) }
  }
}

async function validate({ caller, services, body, namespace, projectId, queryFields }: Call): Promise<Reply> {
  return {
    body: await services.checker.run('validate', {
      caller,
      namespace: namespace ?? projectId,
      body,
      query: queryFields,
    }),
  }
}

async function remove(call: Call): Promise<Reply> {
  const { writer, deleted } = call.services
  const stack = await findRoot(call)
  const credentialOf = await credentialIfBroken(call, stack)
  const isRetry = stack.status === 'DELETE_FAILED'
  // An abandon that was cut short between its two writes has left its policy behind.
  const wouldAbandon =
    !stack.metadata.deletionTimestamp && specSchema.parse(stack.object.spec).deletionPolicy !== 'Delete'
  if (credentialOf ?? (isRetry || wouldAbandon)) {
    const command = { action: 'DELETE', time: Date.now(), request: 'retry' } as const
    await writer.change(stack, () => ({
      credentialOf,
      ...(wouldAbandon && { forget: false, spec: { deletionPolicy: 'Delete' } }),
      ...(isRetry && { notes: { command }, requests: { retry: {} } }),
    }))
  }
  await deleted.record(stack)
  await writer.delete(stack)
  return { status: 204 }
}

/** The document is made first, and the stack is let go only if nothing has changed it since. */
async function abandon(call: Call): Promise<Reply> {
  const { writer, reader, deleted } = call.services
  const stack = await findRoot(call)
  let document = ''
  await writer.change(stack, async (current): Promise<Change> => {
    if (current.status !== 'DELETE_FAILED') requireIdle(current)
    document = await reader.run('document', { ...requestFor(call, current), document: 'export' })
    const command = { action: 'DELETE', time: Date.now() }
    return {
      forget: true,
      credentialOf: await credentialIfBroken(call, current),
      notes: { command },
      spec: { deletionPolicy: 'Abandon' },
    }
  })
  await deleted.record(stack)
  await writer.delete(stack)
  // Its markers must be gone before the document is adopted.
  await writer.untilGone(stack)
  return { body: document }
}

export const writeRoutes: readonly Route[] = [
  route('POST', '/stacks', create),
  route('POST', '/stacks/preview', previewCreate),
  route('POST', '/validate', validate),
  route('PUT', STACK, updates(false)),
  route('PATCH', STACK, updates(true)),
  route('PUT', `${STACK}/preview`, previewsUpdate(false)),
  route('PATCH', `${STACK}/preview`, previewsUpdate(true)),
  route('DELETE', STACK, remove),
  route('DELETE', `${STACK}/abandon`, abandon),
]
