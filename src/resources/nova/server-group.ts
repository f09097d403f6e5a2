import { z } from 'zod'
import { Failure, toFailure } from '../../engine/model/failure.ts'
import { isGeneratedBy, parseMarker } from '../../engine/model/marker.ts'
import type { ResourceContext } from '../../engine/resource/context.ts'
import { listOf, number, record, string } from '../../engine/resource/schema.ts'
import type { JsonObject } from '../../hot/value/plain.ts'
import type { Cloud } from '../cloud/cloud.ts'
import { objectType } from '../common/define.ts'
import { isSameName, onlyCandidate } from '../common/recovery.ts'
import { nova, requireMicroversion } from '../clients/nova.ts'
import { readData } from '../common/resource-data.ts'
import { readServerMarker } from './server/markers.ts'
import { dictFrom } from '../common/shown.ts'
import { KeyedLock } from '../common/keyed-lock.ts'
import { untilAborted } from '../../runtime/until-aborted.ts'

const COLLECTION = 'os-server-groups'

const properties = {
  name: string('Defaults to a name made from the stack and the resource.'),
  policies: listOf('How its servers are placed. Nova applies the first.', string('One policy.'))
    .oneOf('anti-affinity', 'affinity', 'soft-anti-affinity', 'soft-affinity')
    .default(['anti-affinity']),
  rules: record('Details of the policy.', {
    max_server_per_host: number('How many servers `anti-affinity` allows on one host.'),
  }),
}
type GroupContext = ResourceContext<Cloud, typeof properties>

const groupShape = z.object({
  id: z.string(),
  name: z.string(),
  policy: z.string().optional(),
  policies: z.array(z.string()).optional(),
  user_id: z.string().optional(),
  members: z.array(z.string()).default([]),
})
type Group = z.infer<typeof groupShape>

/**
 * A server group has no field for a marker, and its name need not be unique. So groups of one name are created one at a
 * time, each saves the ids that had its name just before its request, and `owners` maps each new id to its resource's
 * key.
 */
const locks = new KeyedLock()
const owners = new Map<string, string>()

function groupName(context: GroupContext): string {
  return context.properties.name || context.physicalName
}

async function withNameLock<T>(context: GroupContext, work: () => Promise<T>): Promise<T> {
  const key = `${context.cloud.authURL} ${context.cloud.projectId} ${groupName(context)}`
  const release = await locks.acquire(key, context.forceSignal)
  return untilAborted(work(), context.forceSignal).finally(release)
}

async function groupsWithPolicy(context: GroupContext): Promise<Group[]> {
  const groups = z.array(groupShape).parse(await nova(context).list([COLLECTION], 'server_groups'))
  return groups.filter((group) => (group.policy ?? group.policies?.[0]) === context.properties.policies[0])
}

async function groupsWithName(
  context: GroupContext,
  sender = readData(context, 'sender', z.string()) ?? context.cloud.userId,
): Promise<string[]> {
  return (await groupsWithPolicy(context))
    .filter((group) => group.name === groupName(context))
    .filter((group) => !context.properties.name || (group.user_id ?? sender) === sender)
    .map((group) => group.id)
}

async function groupBody(context: GroupContext): Promise<JsonObject> {
  const { policies, rules } = context.properties
  const api = nova(context)
  const ruled = rules?.max_server_per_host !== undefined
  if (policies[0]?.startsWith('soft-')) await requireMicroversion(api, '2.15', 'policies')
  if (ruled) await requireMicroversion(api, '2.64', 'rules')
  const placement = (await api.supports('2.64'))
    ? { policy: policies[0], rules: ruled ? rules : undefined }
    : { policies }
  return { server_group: { name: groupName(context), ...placement } }
}

async function send(context: GroupContext, body: JsonObject): Promise<string> {
  return groupShape.parse((await nova(context).post([COLLECTION], body))['server_group']).id
}

async function create(context: GroupContext): Promise<string> {
  const body = await groupBody(context)
  if (!context.properties.name) return send(context, body)
  return withNameLock(context, async () => {
    const { userId } = context.cloud
    const first = !context.data.has('namesakes') || (context.data.get('sender') ?? userId) !== userId
    if (first) await context.save({ namesakes: await groupsWithName(context, userId), sender: userId })
    try {
      const id = await send(context, body)
      owners.set(id, context.key)
      return id
    } catch (error) {
      if (first && !toFailure(error).details.uncertain && !context.signal.aborted)
        await context.save({ namesakes: undefined })
      throw error
    }
  })
}

async function find(context: GroupContext): Promise<string[]> {
  // The default name is as good as a marker.
  if (!context.properties.name) return groupsWithName(context)
  const earlier = readData(context, 'namesakes', z.array(z.string()))
  if (!earlier) return []
  return withNameLock(context, async () => {
    const isOurs = (id: string): boolean => id === context.id || owners.get(id) === context.key
    const newer = (await groupsWithName(context)).filter((id) => !earlier.includes(id))
    // A second group of this name that appears once ours is known may as well be someone else's.
    if (context.id || newer.some(isOurs)) return newer.filter(isOurs)
    const unowned = newer.filter((id) => !owners.has(id) && !context.peer(id))
    if (unowned.length > 1) {
      const message = `Several server groups named '${groupName(context)}' appeared while this one was being made: ${unowned.join(', ')}`
      throw new Failure('Rejected', message, { hint: 'Delete the one that nobody uses, then retry.' })
    }
    for (const id of unowned) owners.set(id, context.key)
    return unowned
  })
}

async function findLookalikes(context: GroupContext): Promise<string[]> {
  const earlier = readData(context, 'namesakes', z.array(z.string()))
  if (!earlier) return []
  return withNameLock(context, async () =>
    (await groupsWithName(context)).filter((id) => !earlier.includes(id) && !owners.has(id)),
  )
}

/** Stacks of one name in other namespaces make groups of the same name, so the members' markers decide where they can. */
async function recover(context: GroupContext): Promise<string | undefined> {
  const candidates = (await groupsWithPolicy(context)).filter(
    ({ id, name }) => isSameName(context, groupName(context), name) && !context.peer(id),
  )
  const { stack = '' } = parseMarker(context.marker)
  const isNameGiven = Boolean(context.properties.name)
  const assessed = candidates.map(async ({ id, name, members }) => {
    const markers = await Promise.all(members.map((member) => readServerMarker(context, member)))
    const hasOurServer = markers.some((marker) => marker !== undefined && parseMarker(marker).stack === stack)
    return { id, ours: hasOurServer || (!isNameGiven && isGeneratedBy(stack, name)), empty: members.length === 0 }
  })
  const groups = await Promise.all(assessed)
  // Other stacks' servers may be the only members.
  const tiers = [groups.filter(({ ours }) => ours), groups.filter(({ empty }) => empty), isNameGiven ? groups : []]
  const likely = tiers.find(({ length }) => length > 0) ?? []
  return onlyCandidate(
    'server group',
    likely.map(({ id }) => id),
  )
}

export const serverGroup = objectType({
  name: 'OS::Nova::ServerGroup',
  summary: 'A rule that keeps servers on one host, or on different ones. Servers join through `scheduler_hints`.',
  holdsData: false,
  properties,
  attributes: {},
  validate: ({ policies }) => (policies?.length === 0 ? [{ property: 'policies', message: 'policies is empty' }] : []),
  create,
  find,
  findLookalikes,
  recover,
  async delete(context) {
    await nova(context).delete([COLLECTION, context.id])
    owners.delete(context.id)
  },
  async read(context) {
    const group = await nova(context).read(COLLECTION, context.id)
    return group && dictFrom(group)
  },
  // Nothing in a group can be changed.
  check: async (context) => ({ kind: (await nova(context).read(COLLECTION, context.id)) ? 'ok' : 'missing' }),
})
