import type { Change, Health } from '../../engine/resource/resource-type.ts'
import { type JsonObject, toPlain } from '../../hot/value/plain.ts'
import { objectIn, objectsIn, textIn } from '../../openstack/http/fields.ts'
import { healthFrom } from '../common/health.ts'
import { inAddressScope } from '../common/owner-record.ts'
import { textOf, textsOf } from '../common/response.ts'
import { inFirstName } from '../rest/marking.ts'
import { restResource } from '../rest/rest-resource.ts'
import { dropEmpty } from '../rest/unique-name.ts'
import { BUSY, FAILED, newFault, requireInstance, RUNNING, statusProblem, trove, waitUntilRunning } from './client.ts'
import { addDatabases, dropDatabases, forgetNewAccounts, guestDifferences, updateUsers, userBody } from './guest.ts'
import { deleteInstance } from './instance-delete.ts'
import { classify, type InstanceContext, type InstanceSchema, properties, validate } from './instance-schema.ts'
import { addressExclusives, nicsOf } from './networks.ts'
import {
  adoptOtherReplicas,
  findInstances,
  otherReplicas,
  recordOtherReplicas,
  replicasToDelete,
  requireSameDatastore,
} from './replicas.ts'
import { resize } from './resize.ts'

/** The values of `operating_status` with which the database engine does not answer. */
const ENGINE_DOWN = ['SHUTDOWN', 'ERROR', 'FAILED', 'BLOCKED']

/** Undefined for an adopted instance that keeps its name. */
function nameOf({ properties: { name }, foreign, physicalName }: InstanceContext): string | undefined {
  return name ?? (foreign ? undefined : physicalName)
}

function flavorOf({ flavor }: JsonObject): string {
  return textOf(objectIn(flavor).id)
}

/** Undefined on a cloud whose instances have no volumes. */
function sizeOf({ volume }: JsonObject): number | undefined {
  const { size } = objectIn(volume)
  return typeof size === 'number' ? size : undefined
}

async function createFields(context: InstanceContext): Promise<JsonObject> {
  const { flavor, size, databases, users, restore_point, replica_of, networks } = context.properties
  const common = { nics: await nicsOf(context, networks), restorePoint: restore_point && { backupRef: restore_point } }
  if (!replica_of) return { ...common, flavorRef: flavor, volume: { size }, databases, users: users.map(userBody) }
  await requireSameDatastore(context, replica_of)
  return common
}

/** Gives the instance and its other replicas these properties. */
async function apply(context: InstanceContext, others: readonly string[], changed: ReadonlySet<string>): Promise<void> {
  const { flavor, size } = context.properties
  const name = nameOf(context)
  for (const [index, id] of [...others, context.id].entries()) {
    if (changed.has('name') && name !== undefined)
      await trove(context).put(['instances', id], {
        instance: { name: id === context.id ? name : `${name}-${index + 1}` },
      })
    // In this order, the volume does not wait for Nova to confirm the flavor.
    if (changed.has('size')) await resize(context, id, { volume: { size } }, (live) => (sizeOf(live) ?? size) >= size)
    if (changed.has('flavor')) await resize(context, id, { flavorRef: flavor }, (live) => flavorOf(live) === flavor)
  }
}

/** Trove renames only an instance that has a server. A replica starts with the flavor and the size of its source. */
async function completeCreate(context: InstanceContext): Promise<void> {
  const others = await recordOtherReplicas(context)
  for (const id of [...others, context.id]) await waitUntilRunning(context, id)
  // The rename takes the marker away, and after a crash only a stored id leads to the instance.
  await context.save({})
  await apply(context, others, new Set(context.properties.replica_of ? ['name', 'flavor', 'size'] : ['name']))
}

/** Databases are dropped last, so that an update that fails loses nothing. */
async function update(context: InstanceContext, { before, changed }: Change<InstanceSchema>): Promise<void> {
  await waitUntilRunning(context, context.id, await requireInstance(context, context.id))
  await apply(context, otherReplicas(context), changed)
  if (changed.has('databases')) await addDatabases(context)
  if (changed.has('users')) await updateUsers(context, before)
  if (changed.has('databases')) await dropDatabases(context, before)
  await forgetNewAccounts(context)
}

async function check(context: InstanceContext): Promise<Health> {
  const live = await trove(context).read('instances', context.id)
  if (!live) return { kind: 'missing' }
  const [status, engine] = [textOf(live.status), textOf(live.operating_status)]
  if (FAILED.includes(status))
    return { kind: 'unhealthy', reason: `${statusProblem(live)} ${newFault(live) ?? ''}`.trim() }
  const { flavor, size } = context.properties
  const name = nameOf(context)
  const isServing = RUNNING.includes(status) && !ENGINE_DOWN.includes(engine)
  const differences = {
    name: name !== undefined && live.name !== name && { actual: live.name },
    flavor: flavorOf(live) !== flavor && { actual: flavorOf(live) },
    size: (sizeOf(live) ?? size) !== size && { actual: sizeOf(live) },
    ...(isServing && (await guestDifferences(context))),
  }
  if (isServing || BUSY.includes(status)) return healthFrom(differences)
  return healthFrom(differences, engine ? `The status of its database engine is ${engine}.` : statusProblem(live))
}

export const instance = restResource('OS::Trove::Instance', {
  summary: 'A database server, with its databases and users.',
  service: 'database',
  collection: 'instances',
  item: 'instance',
  noun: 'database instance',
  holdsData: true,
  marking: inFirstName,
  ownerRecord: inAddressScope(),
  properties,
  attributes: {
    hostname: 'Its name in DNS or, on a cloud that gives it none, its first address.',
    href: "Its URL in Trove's API.",
  },
  translate: dropEmpty(
    'name',
    'datastore_type',
    'datastore_version',
    'availability_zone',
    'restore_point',
    'replica_of',
  ),
  validate,
  classify,
  exclusives: ({ networks }) => addressExclusives(networks),
  body: (fields, { datastore_type: type, datastore_version: version, replica_of }) =>
    type && !replica_of ? { ...fields, datastore: { type, version } } : fields,
  origins: { datastore: 'datastore_type' },
  normalise: (fields) => ({
    ...fields,
    replica_of: textIn(fields.replica_of) ?? objectIn(fields.replica_of).id ?? null,
  }),
  extraCreateFields: createFields,
  statuses: { busy: BUSY, failed: FAILED },
  find: findInstances,
  adopted: adoptOtherReplicas,
  completeCreate,
  update,
  check,
  delete: (context) => deleteInstance(context, context.id),
  async cleanUp(context) {
    for (const id of await replicasToDelete(context)) await deleteInstance(context, id)
  },
  attribute(_, name, shown) {
    const { hostname, ip, links } = objectIn(toPlain(shown))
    if (name === 'hostname') return textIn(hostname) ?? textsOf(ip)[0] ?? null
    return textIn(objectsIn(links).find(({ rel }) => rel === 'self')?.href) ?? null
  },
})
