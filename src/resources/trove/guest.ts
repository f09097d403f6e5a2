import { Failure } from '../../engine/model/failure.ts'
import type { Difference } from '../../engine/resource/resource-type.ts'
import type { JsonObject } from '../../hot/value/plain.ts'
import { objectsIn } from '../../openstack/http/fields.ts'
import { hasStatus } from '../cloud/cloud-failure.ts'
import { pollWithin } from '../common/limited-poll.ts'
import { readData, saveData } from '../common/resource-data.ts'
import { textOf, textsOf } from '../common/response.ts'
import { trove } from './client.ts'
import { accountOf, type InstanceContext, type InstanceProperties, type User } from './instance-schema.ts'

/** Trove passes these changes on to the instance's guest agent, and does not report a failure. */
const AGENT_MILLIS = 120_000
/** Data key: the users that an update in progress may have made, which neither template of a rollback need have. */
const NEW_ACCOUNTS = 'new accounts'

function pathOf({ id }: InstanceContext, ...rest: readonly string[]): string[] {
  return ['instances', id, ...rest]
}

/** Trove decodes this segment twice, and takes what follows a dot for a format. */
function userPath(context: InstanceContext, account: string, ...rest: readonly string[]): string[] {
  return pathOf(context, 'users', encodeURIComponent(account).replaceAll('.', '%2e'), ...rest)
}

function namesIn(items: readonly JsonObject[]): string[] {
  return items.map(({ name }) => textOf(name))
}

async function listDatabases(context: InstanceContext): Promise<string[]> {
  return namesIn(await trove(context).list(pathOf(context, 'databases'), 'databases'))
}

/** By `name@host`: the databases that each user may use. */
async function listGrants(context: InstanceContext): Promise<Map<string, string[]>> {
  const users = await trove(context).list(pathOf(context, 'users'), 'users')
  return new Map(
    users.map(({ name, host, databases }) => [
      accountOf({ name: textOf(name), host: textOf(host) || '%' }),
      namesIn(objectsIn(databases)),
    ]),
  )
}

async function waitForAgent(context: InstanceContext, work: string, isDone: () => Promise<boolean>): Promise<void> {
  if (await pollWithin(context, `Trove to ${work}`, AGENT_MILLIS, isDone)) return
  throw new Failure('Rejected', `Trove accepted the request to ${work}, but instance ${context.id} has not done it.`, {
    hint: "The reason is in the instance's guest log: openstack database log list.",
  })
}

export function userBody({ name, password, host, databases }: User): JsonObject {
  return { name, password, host, databases: databases.map((database) => ({ name: database })) }
}

export async function addDatabases(context: InstanceContext): Promise<void> {
  const existing = await listDatabases(context)
  const databases = context.properties.databases.filter(({ name }) => !existing.includes(name))
  if (databases.length === 0) return
  await trove(context).post(pathOf(context, 'databases'), { databases })
  await waitForAgent(context, `create the databases ${namesIn(databases).join(', ')}`, async () => {
    const listed = await listDatabases(context)
    return databases.every(({ name }) => listed.includes(name))
  })
}

/** Heat also drops those that no template named, such as an application's own. No plan could show that loss. */
export async function dropDatabases(context: InstanceContext, before: InstanceProperties): Promise<void> {
  const kept = namesIn(context.properties.databases)
  const dropped = namesIn(before.databases).filter((name) => !kept.includes(name))
  if (dropped.length === 0) return
  for (const name of dropped) await trove(context).delete(pathOf(context, 'databases', name))
  await waitForAgent(context, `drop the databases ${dropped.join(', ')}`, async () =>
    (await listDatabases(context)).every((name) => !dropped.includes(name)),
  )
}

async function setGrants(context: InstanceContext, user: User, granted: readonly string[]): Promise<void> {
  const [api, path] = [trove(context), userPath(context, accountOf(user), 'databases')]
  const databases = user.databases.filter((name) => !granted.includes(name)).map((name) => ({ name }))
  if (databases.length > 0) await api.put(path, { databases })
  for (const name of granted) if (!user.databases.includes(name)) await api.delete([...path, name])
}

export async function updateUsers(context: InstanceContext, before: InstanceProperties): Promise<void> {
  const [api, path] = [trove(context), pathOf(context, 'users')]
  const { users } = context.properties
  const grants = await listGrants(context)
  const { existing = [], added = [] } = Object.groupBy(users, (user) =>
    grants.has(accountOf(user)) ? 'existing' : 'added',
  )
  const unfinished = textsOf(readData(context, NEW_ACCOUNTS))
  const removed = [...new Set([...before.users.map(accountOf), ...unfinished])].filter(
    (account) => grants.has(account) && !users.map(accountOf).includes(account),
  )
  if (added.length > 0) {
    await saveData(context, NEW_ACCOUNTS, [...new Set([...unfinished, ...added.map(accountOf)])])
    await api.post(path, { users: added.map(userBody) })
  }
  // A password cannot be read back, and an interrupted update may have changed any.
  if (existing.length > 0)
    await api.put(path, { users: existing.map(({ name, host, password }) => ({ name, host, password })) })
  for (const user of existing) await setGrants(context, user, grants.get(accountOf(user)) ?? [])
  for (const account of removed) await api.delete(userPath(context, account))
  await waitForAgent(context, 'create and delete users', async () => {
    const listed = await listGrants(context)
    return added.every((user) => listed.has(accountOf(user))) && removed.every((account) => !listed.has(account))
  })
}

/** Once an update is complete, its template names its users. */
export async function forgetNewAccounts(context: InstanceContext): Promise<void> {
  if (context.data.has(NEW_ACCOUNTS)) await saveData(context, NEW_ACCOUNTS, undefined)
}

/** How the databases and the users that the template names differ. Passwords are never part of it. */
export async function guestDifferences(context: InstanceContext): Promise<Record<string, Difference | false>> {
  const { databases, users } = context.properties
  if (databases.length === 0) return {}
  try {
    const [listed, grants] = await Promise.all([listDatabases(context), listGrants(context)])
    const grantsBy = (of: (user: User) => readonly string[] | undefined): JsonObject =>
      Object.fromEntries(users.map((user) => [accountOf(user), of(user)?.toSorted() ?? null]))
    const [wanted, actual] = [grantsBy((user) => user.databases), grantsBy((user) => grants.get(accountOf(user)))]
    return {
      databases: databases.some(({ name }) => !listed.includes(name)) && { wanted: namesIn(databases), actual: listed },
      users: JSON.stringify(wanted) !== JSON.stringify(actual) && { wanted, actual },
    }
  } catch (error) {
    // Some datastores take databases and users for a new instance, and cannot list them.
    if (hasStatus(error, 422, 501)) return {}
    throw error
  }
}
