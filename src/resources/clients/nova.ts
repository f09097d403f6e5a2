import { z } from 'zod'
import { Failure } from '../../engine/model/failure.ts'
import { poll } from '../../engine/resource/poll.ts'
import type { ResourceContext } from '../../engine/resource/context.ts'
import type { JsonObject } from '../../hot/value/plain.ts'
import type { Api, Cloud, RequestOptions } from '../cloud/cloud.ts'
import { CloudFailure, hasStatus } from '../cloud/cloud-failure.ts'
import { awaitReason } from '../common/late-reason.ts'
import type { HookContext } from '../common/hook-context.ts'
import { readData } from '../common/resource-data.ts'

const serverShape = z.object({
  id: z.string(),
  name: z.string().default(''),
  status: z.string(),
  user_id: z.string().optional(),
  'OS-EXT-STS:task_state': z.string().nullish(),
  // By default, only administrators see it.
  host_status: z.string().nullish(),
  metadata: z.record(z.string(), z.string()).default({}),
  tags: z.array(z.string()).default([]),
  // The empty string for a server that boots from a volume.
  image: z.object({ id: z.string() }).optional().catch(undefined),
  // An id before 2.47, and a copy of the flavor since.
  flavor: z
    .object({ id: z.string(), original_name: z.string(), vcpus: z.number(), ram: z.number(), disk: z.number() })
    .partial()
    .default({}),
  addresses: z
    .record(z.string(), z.array(z.object({ addr: z.string(), 'OS-EXT-IPS-MAC:mac_addr': z.string().optional() })))
    .default({}),
  fault: z.object({ message: z.string() }).nullish(),
  'os-extended-volumes:volumes_attached': z
    .array(z.object({ id: z.string(), delete_on_termination: z.boolean().optional() }))
    .default([]),
})
export type Server = z.infer<typeof serverShape>

const actionShape = z.object({
  action: z.string(),
  request_id: z.string(),
  // `Error` once one of its events has failed.
  message: z.string().nullish(),
  events: z.array(z.object({ event: z.string(), details: z.string().nullish() })).nullish(),
})

/** Statuses that end by themselves. */
const TRANSIENT_STATUSES = new Set([
  'BUILD',
  'REBUILD',
  'RESIZE',
  'REVERT_RESIZE',
  'REBOOT',
  'HARD_REBOOT',
  'MIGRATING',
  'PASSWORD',
])

/** Nova still shows a server in these statuses: for a moment at the end of a delete, or until the cloud reclaims it. */
export const GONE_STATUSES: readonly string[] = ['DELETED', 'SOFT_DELETED']

export function nova(context: HookContext): Api {
  return context.cloud.api('compute', context)
}

export async function requireMicroversion(api: Api, microversion: string, property: string): Promise<void> {
  if (await api.supports(microversion)) return
  const message = `${property} needs API microversion ${microversion}, which this cloud does not have`
  throw new Failure('Template', message, { property })
}

export function parseServer(shown: unknown): Server {
  return serverShape.parse(shown)
}

export async function readServer(context: ResourceContext<Cloud>, id: string): Promise<Server | undefined> {
  const shown = await nova(context).read('servers', id)
  return shown && parseServer(shown)
}

export function isBusy(server: Server): boolean {
  return (
    server.status !== 'ERROR' && (Boolean(server['OS-EXT-STS:task_state']) || TRANSIENT_STATUSES.has(server.status))
  )
}

/** The server has no host, so Nova attaches and detaches its volumes in its records alone. */
export function isOffloaded(server: Server | undefined): boolean {
  return server?.status === 'SHELVED_OFFLOADED' && !server['OS-EXT-STS:task_state']
}

/** Nova shows little but the id of a server whose cell is down. The engine repeats the step, and shows this meanwhile. */
export function unknownStateFailure(id: string): Failure {
  return new Failure('Transport', `Nova cannot tell the state of server ${id}, because its cell does not answer`, {
    hint: "The fault is on the cloud's side. If it lasts, tell the cloud's operator.",
  })
}

export async function requireServer(context: ResourceContext<Cloud>, id: string): Promise<Server> {
  const server = await readServer(context, id)
  if (!server) throw new Failure('Rejected', `Server ${id} no longer exists`)
  if (server.status === 'UNKNOWN') throw unknownStateFailure(id)
  return server
}

/**
 * Names what holds a server up, for the status and a time-out. Nova does not show that a task can never end: a host
 * that is down may come back, and a build that has failed on one host may go on to another.
 */
export function reportWait(context: Pick<HookContext, 'waitingFor'>, server: Server, what: string): void {
  const { id, status, 'OS-EXT-STS:task_state': task, host_status: host } = server
  const facts = [
    `its status is ${status}`,
    task && `its task is ${task}`,
    host && host !== 'UP' && `its host is ${host}`,
  ]
  context.waitingFor(`server ${id} to ${what} (${facts.filter(Boolean).join(', ')})`)
}

export function waitForServer(
  context: ResourceContext<Cloud>,
  id: string,
  what: string,
  reached: (server: Server) => boolean,
): Promise<Server> {
  return poll(context, `server ${id} to ${what}`, async () => {
    const server = await requireServer(context, id)
    if (reached(server)) return server
    reportWait(context, server, what)
    return false
  })
}

/** Waits until the server has no task, or is in ERROR. */
export function waitForIdleServer(
  context: ResourceContext<Cloud>,
  id: string,
  what = 'finish its current task',
): Promise<Server> {
  return waitForServer(context, id, what, (server) => !isBusy(server))
}

/**
 * Nova answers 409 while a server has a task, so the request is retried up to three times, each once the server is
 * idle.
 */
export function retryWhileBusy<T>(context: ResourceContext<Cloud>, id: string, request: () => Promise<T>): Promise<T> {
  const attempt = async (triesLeft: number): Promise<T> => {
    try {
      return await request()
    } catch (error) {
      if (!hasStatus(error, 409) || triesLeft === 0) throw error
      await waitForIdleServer(context, id)
      return attempt(triesLeft - 1)
    }
  }
  return attempt(3)
}

export function serverAction(
  context: ResourceContext<Cloud>,
  id: string,
  action: JsonObject,
  options?: RequestOptions,
): Promise<JsonObject> {
  return retryWhileBusy(context, id, () => nova(context).post(['servers', id, 'action'], action, options))
}

/** The newest action, or the newest of that name. It holds the request id, and the cause when a server survives a failure. */
export async function lastAction(
  context: ResourceContext<Cloud>,
  id: string,
  name?: string,
): Promise<z.infer<typeof actionShape> | undefined> {
  const path = ['servers', id, 'os-instance-actions']
  try {
    const listed = await nova(context).get(path)
    const newest = z
      .array(actionShape)
      .parse(listed['instanceActions'])
      .find(({ action }) => action === (name ?? action))
    return newest && actionShape.parse((await nova(context).get([...path, newest.request_id]))['instanceAction'])
  } catch (error) {
    // The failure that is being reported matters more than this detail of it.
    if (error instanceof CloudFailure) return undefined
    throw error
  }
}

/** Only administrators are told why a resize failed, but its steps show whether it ever reached a host. */
function unscheduledResizeCause(action: z.infer<typeof actionShape> | undefined): string | undefined {
  if (action?.action !== 'resize' || !action.events?.length) return undefined
  if (action.events.some(({ event }) => event.startsWith('compute_'))) return undefined
  return 'it never reached a host, which usually means that no valid host was found'
}

interface Cause {
  readonly cause: string
  readonly requestId: string | undefined
}

async function statedCause(context: ResourceContext<Cloud>, id: string): Promise<Cause | undefined> {
  const [server, action] = await Promise.all([readServer(context, id), lastAction(context, id)])
  const cause =
    server?.fault?.message ?? action?.events?.find((event) => event.details)?.details ?? unscheduledResizeCause(action)
  return cause === undefined ? undefined : { cause, requestId: action?.request_id }
}

async function unstatedCause(context: ResourceContext<Cloud>, id: string): Promise<Cause> {
  const [server, action] = await Promise.all([readServer(context, id), lastAction(context, id)])
  const cause = server?.fault?.message ?? `Nova gave no reason, and its status is ${server?.status ?? 'DELETED'}`
  return { cause, requestId: action?.request_id }
}

/** Why the server did not do what it was asked, in Nova's words. */
export async function serverFailure(context: ResourceContext<Cloud>, id: string, what: string): Promise<Failure> {
  // Nova records a fault for every build that fails.
  const stated = await awaitReason(context, () => statedCause(context, id), what === 'build')
  const { cause, requestId } = stated ?? (await unstatedCause(context, id))
  const message = `Server ${id} failed to ${what}: ${cause.trim()}`
  // A fault has no code of its own: every one is a 500.
  if (!/no valid host|NoValidHost/i.test(cause)) return new Failure('Rejected', message, { requestId })
  const hint = 'No host has room for this server. Try another flavor or availability zone, or a looser server group.'
  return new Failure('Capacity', message, { requestId, hint })
}

async function changePower(context: ResourceContext<Cloud>, id: string, action: string, status: string): Promise<void> {
  await serverAction(context, id, { [action]: null })
  const server = await waitForServer(context, id, action, (now) => !now['OS-EXT-STS:task_state'])
  if (server.status !== status) throw await serverFailure(context, id, action)
}

/** A server that is shut off or shelved uses no processor already, and stays as it is. */
export async function suspendServer(context: ResourceContext<Cloud>, id: string): Promise<void> {
  const { status } = await waitForIdleServer(context, id)
  if (['SUSPENDED', 'SHUTOFF', 'SHELVED', 'SHELVED_OFFLOADED'].includes(status)) return
  await changePower(context, id, 'suspend', 'SUSPENDED')
}

export async function resumeServer(context: ResourceContext<Cloud>, id: string): Promise<void> {
  const { status } = await waitForIdleServer(context, id)
  if (status === 'ERROR') throw await serverFailure(context, id, 'resume')
  if (status === 'SUSPENDED') await changePower(context, id, 'resume', 'ACTIVE')
}

/**
 * Nova changes no hardware of a server that is suspended or in ERROR. One of this stack's is resumed for the work and
 * suspended again; one in ERROR is stopped if `evenBroken`. Someone else's is left for Nova to refuse.
 */
export async function whileChangeable(
  context: ResourceContext<Cloud>,
  id: string,
  work: () => Promise<void>,
  { evenBroken = false } = {},
): Promise<void> {
  if (id !== context.id && !context.peer(id)) return work()
  const { status } = await waitForIdleServer(context, id)
  if (status === 'ERROR' && evenBroken) await changePower(context, id, 'os-stop', 'SHUTOFF')
  if (status === 'SUSPENDED') {
    await context.save({ [`resumed:${id}`]: true })
    await resumeServer(context, id)
  }
  await work()
  await suspendAgain(context, id)
}

/** Also for a hook that was interrupted after its work, and finds nothing left to do. */
export async function suspendAgain(context: ResourceContext<Cloud>, id: string): Promise<void> {
  if (!readData(context, `resumed:${id}`, z.boolean())) return
  if (await readServer(context, id)) await suspendServer(context, id)
  await context.save({ [`resumed:${id}`]: undefined })
}
