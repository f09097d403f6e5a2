import { Failure } from '../../engine/model/failure.ts'
import { poll } from '../../engine/resource/poll.ts'
import type { ResourceContext } from '../../engine/resource/context.ts'
import type { Health } from '../../engine/resource/resource-type.ts'
import { integer, listOf, type Properties, record, reference, string } from '../../engine/resource/schema.ts'
import { fromPlain, type JsonObject, toPlain } from '../../hot/value/plain.ts'
import { objectIn, objectsIn } from '../../openstack/http/fields.ts'
import { hasStatus } from '../cloud/cloud-failure.ts'
import type { Cloud } from '../cloud/cloud.ts'
import type { HookContext } from '../common/hook-context.ts'
import { pollWithin } from '../common/limited-poll.ts'
import { inAddressScope } from '../common/owner-record.ts'
import { isSameName, onlyCandidate } from '../common/recovery.ts'
import { readData } from '../common/resource-data.ts'
import { idOf, textOf, textsOf } from '../common/response.ts'
import { isUuid } from '../common/uuid.ts'
import type { RestDeclaration } from '../rest/declaration.ts'
import { RestObject } from '../rest/rest-object.ts'
import { create, restResource } from '../rest/rest-resource.ts'
import { dropEmpty } from '../rest/unique-name.ts'
import { BUILD_MILLIS, DELETE_MILLIS, FAILED, instanceFailure, RUNNING, statusProblem, trove } from './client.ts'
import { addressExclusives, networkProblems, networks, nicsOf } from './networks.ts'

/** Data key: the clusters that had its name before it was created, such as the one that it replaces. */
const EARLIER = 'earlier clusters'

const properties = {
  name: string('Defaults to a name made from the stack and the resource.').length({ max: 255 }),
  datastore_type: string('The database engine, such as mariadb.').required().length({ max: 255 }).sentAs(false),
  datastore_version: string("The engine's version.").required().length({ max: 255 }).sentAs(false),
  instances: listOf(
    'Its members.',
    record('A member.', {
      flavor: reference('trove.flavor', 'Its flavor.').required(),
      volume_size: integer('The size of its volume in GiB.').required().range({ min: 1, max: 150 }),
      networks,
      availability_zone: string('Its availability zone.'),
    }),
  )
    .required()
    .sentAs(false),
}

type ClusterContext = ResourceContext<Cloud, typeof properties>

function taskOf({ task }: JsonObject): string {
  return textOf(objectIn(task).name)
}

/** A cluster has no status. If its build fails, its task stays BUILDING, and only its members show the failure. */
function failedMembers({ instances }: JsonObject): JsonObject[] {
  return objectsIn(instances).filter(({ status }) => FAILED.includes(textOf(status)))
}

function nameOf({ properties: { name }, physicalName }: ClusterContext): string {
  return name ?? physicalName
}

async function listNamed(context: ClusterContext, isWanted: (name: string) => boolean): Promise<JsonObject[]> {
  const clusters = await trove(context).list(['clusters'], 'clusters')
  return clusters.filter((each) => isWanted(textOf(each.name)) && taskOf(each) !== 'DELETING')
}

async function listNew(context: ClusterContext): Promise<JsonObject[]> {
  const earlier = textsOf(readData(context, EARLIER))
  return (await listNamed(context, (name) => name === nameOf(context))).filter((each) => !earlier.includes(idOf(each)))
}

/** A cluster cannot be renamed, so it has no room for a marker. A second one with the user's name may be someone else's. */
async function find(context: ClusterContext): Promise<string[]> {
  const isGenerated = context.properties.name === undefined
  if (!isGenerated && context.id !== '') return [context.id]
  const ids = (await listNew(context)).map(idOf)
  return isGenerated ? ids : [onlyCandidate('database cluster', ids) ?? []].flat()
}

/** Trove shows no creator, and may have been given the datastore by its id. */
async function findLookalikes(context: ClusterContext): Promise<string[]> {
  const { name, datastore_type: type } = context.properties
  if (name === undefined) return []
  return (await listNew(context)).filter(({ datastore }) => isUuid(type) || objectIn(datastore).type === type).map(idOf)
}

function withLeftovers(refusal: Failure, ids: readonly string[]): Failure {
  const left = `Trove may have kept the refused cluster as ${ids.join(' or ')}, which was left because it may be someone else's`
  const hint = `${refusal.details.hint ?? ''} Remove the refused cluster with "openstack database cluster force delete".`
  return new Failure(refusal.category, `${refusal.message}. ${left}.`, { ...refusal.details, hint: hint.trim() })
}

/**
 * Trove records a cluster before it checks the members, and keeps it when it then refuses one. Every cluster is empty
 * for a moment, so only a generated name shows whose it is.
 */
async function createCluster(context: ClusterContext): Promise<string> {
  try {
    return await create(new RestObject(declaration, context))
  } catch (error) {
    if (!hasStatus(error, 400, 403, 404, 413)) throw error
    const left: string[] = []
    for (const each of await listNew(context)) {
      const isOwnAndEmpty = context.properties.name === undefined && objectsIn(each.instances).length === 0
      if (isOwnAndEmpty) await requestDelete(context, each)
      else if (!context.peer(idOf(each))) left.push(idOf(each))
    }
    throw left.length > 0 ? withLeftovers(error, left) : error
  }
}

async function memberFailure(context: HookContext, failed: readonly JsonObject[]): Promise<Failure> {
  // Trove puts every member in ERROR, and only the one that caused it has a fault.
  const members = await Promise.all(failed.map((member) => trove(context).read('instances', idOf(member))))
  const cause = members.find((member) => member?.fault) ?? failed[0] ?? {}
  return instanceFailure(context, idOf(cause), `Database cluster ${context.id} has failed. ${statusProblem(cause)}`)
}

/** Some failures leave the task BUILDING for good, with at most a fault on one member. */
async function requireProgress(context: ClusterContext, waitedMillis: number): Promise<void> {
  const members = objectsIn((await new RestObject(declaration, context).require()).instances)
  const shown = await Promise.all(members.map((member) => trove(context).read('instances', idOf(member))))
  if (shown.some((member) => member?.fault)) throw await memberFailure(context, members)
  if (waitedMillis < BUILD_MILLIS) return
  throw new Failure('Rejected', `Trove has not finished building database cluster ${context.id}.`, {
    hint: "Trove gives no reason; the operator of the cloud can find it in the task manager's log.",
  })
}

async function completeCreate(context: ClusterContext): Promise<void> {
  const object = new RestObject(declaration, context)
  const checkProgress = object.progressCheck()
  await poll(context, `database cluster ${context.id} to be built`, async () => {
    const live = await object.require()
    const failed = failedMembers(live)
    if (failed.length > 0) throw await memberFailure(context, failed)
    if (taskOf(live) !== 'NONE') return checkProgress()
    const stopped = objectsIn(live.instances).find(({ status }) => status === 'SHUTDOWN' || status === 'UNKNOWN')
    if (stopped) throw await memberFailure(context, [stopped])
    return objectsIn(live.instances).every(({ status }) => RUNNING.includes(textOf(status))) || checkProgress()
  })
}

/** Trove deletes only a cluster that has no task, and none of whose members is in BUILD. */
async function requestDelete(context: HookContext, live: JsonObject): Promise<void> {
  const [api, path] = [trove(context), ['clusters', idOf(live)]]
  if (!['NONE', 'DELETING'].includes(taskOf(live)) || objectsIn(live.instances).some(isBuilding))
    await api.post(path, { 'reset-status': { force_delete: true } }, { idempotent: true })
  await api.delete(path)
}

function isBuilding({ status }: JsonObject): boolean {
  return status === 'BUILD'
}

/** Forcing a delete while members are being built could leave their servers behind. */
function isAtRest(live: JsonObject): boolean {
  if (objectsIn(live.instances).some(isBuilding)) return false
  return ['NONE', 'DELETING'].includes(taskOf(live)) || failedMembers(live).length > 0
}

async function deleteCluster(context: ClusterContext): Promise<void> {
  const what = `database cluster ${context.id}`
  // One read makes Trove ask Nova and Neutron several times about each member.
  let live: JsonObject | undefined
  const refresh = async (): Promise<JsonObject | undefined> =>
    (live = await trove(context).read('clusters', context.id))
  await pollWithin(context, `the task of ${what} to end`, BUILD_MILLIS, async () => {
    const current = await refresh()
    return !current || isAtRest(current)
  })
  if (!live) return
  await requestDelete(context, live)
  if (await pollWithin(context, `${what} to be deleted`, DELETE_MILLIS, async () => !(await refresh()))) return
  const left = objectsIn(live.instances)
  if (left.length > 0) throw await memberFailure(context, left)
  throw new Failure('Rejected', `Trove has deleted the members of ${what}, but not the cluster.`)
}

async function check(context: ClusterContext): Promise<Health> {
  const live = await trove(context).read('clusters', context.id)
  if (!live || taskOf(live) === 'DELETING') return { kind: 'missing' }
  const failed = failedMembers(live)
  const [first] = failed
  if (!first) return { kind: 'ok' }
  // A cluster goes on serving without some of its members, and replacing it would lose its data.
  return failed.length < objectsIn(live.instances).length
    ? { kind: 'ok', stopped: statusProblem(first) }
    : { kind: 'unhealthy', reason: statusProblem(first) }
}

const declaration: RestDeclaration<typeof properties> = {
  summary: 'A cluster of database servers.',
  service: 'database',
  collection: 'clusters',
  item: 'cluster',
  noun: 'database cluster',
  holdsData: true,
  marking: 'none',
  ownerRecord: inAddressScope(),
  properties,
  attributes: {
    instances: 'The ids of its members.',
    ip: 'The addresses at which it is reached, as Trove gives them: each is a map with an "address" and a "type".',
  },
  translate: dropEmpty('name'),
  validate: ({ instances = [] }: Partial<Properties<typeof properties>>) =>
    instances.flatMap((member) => networkProblems('instances', member.networks)),
  exclusives: ({ instances }) => instances.flatMap((member) => addressExclusives(member.networks)),
  body: (fields, { datastore_type: type, datastore_version: version }) => ({ ...fields, datastore: { type, version } }),
  origins: { datastore: 'datastore_type' },
  async extraCreateFields(context) {
    const instances = context.properties.instances.map(async (member) => ({
      flavorRef: member.flavor,
      volume: { size: member.volume_size },
      nics: await nicsOf(context, member.networks),
      availability_zone: member.availability_zone || undefined,
    }))
    return { instances: await Promise.all(instances) }
  },
  prepare: async (context) => ({ [EARLIER]: (await listNamed(context, (name) => name === nameOf(context))).map(idOf) }),
  create: createCluster,
  find,
  findLookalikes,
  async recover(context) {
    const alike = await listNamed(context, (name) => isSameName(context, nameOf(context), name))
    const ofType = alike.filter(({ datastore }) => objectIn(datastore).type === context.properties.datastore_type)
    return onlyCandidate('database cluster', ofType.map(idOf))
  },
  completeCreate,
  whileBusy: requireProgress,
  delete: deleteCluster,
  check,
  attribute(_, name, shown) {
    const { instances, ip = [] } = objectIn(toPlain(shown))
    return fromPlain(name === 'ip' ? ip : objectsIn(instances).map(idOf))
  },
}

export const cluster = restResource('OS::Trove::Cluster', declaration)
