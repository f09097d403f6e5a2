import { Failure } from '../../engine/model/failure.ts'
import type { JsonObject } from '../../hot/value/plain.ts'
import { objectIn } from '../../openstack/http/fields.ts'
import { carriesMarker } from '../common/marker.ts'
import { readData, saveData } from '../common/resource-data.ts'
import { idOf, textOf, textsOf } from '../common/response.ts'
import { requireInstance, trove } from './client.ts'
import type { InstanceContext } from './instance-schema.ts'

/**
 * Data key: the ids of all replicas but the last, in order. For a `replica_count` over 1, Trove makes them all, adds
 * `-1`, `-2` and so on to their names, and answers with only the last.
 */
const OTHER_REPLICAS = 'other replicas'

function countOf({ properties }: InstanceContext): number {
  return properties.replica_count ?? 1
}

function listInstances(context: InstanceContext): Promise<JsonObject[]> {
  return trove(context).list(['instances'], 'instances')
}

/** The instances that still have the name from this resource's creating request. */
async function listMarked(context: InstanceContext): Promise<JsonObject[]> {
  return (await listInstances(context)).filter(({ name }) => carriesMarker(name, context.key))
}

function hasNumber({ name }: JsonObject, number: number): boolean {
  return textOf(name).endsWith(`-${number}`)
}

/** One id for each number but the last, as far as there is one. */
function numbered(context: InstanceContext, instances: readonly JsonObject[]): string[] {
  const numbers = Array.from({ length: Math.min(countOf(context) - 1, instances.length) }, (_, index) => index + 1)
  return numbers.flatMap((number) => instances.filter((each) => hasNumber(each, number)).slice(0, 1)).map(idOf)
}

export function otherReplicas(context: InstanceContext): string[] {
  return textsOf(readData(context, OTHER_REPLICAS))
}

/** The engine deletes all but one of these as duplicates, so the resource's other replicas are left out. */
export async function findInstances(context: InstanceContext): Promise<string[]> {
  const marked = await listMarked(context)
  const areOthersKnown = countOf(context) < 2 || context.data.has(OTHER_REPLICAS)
  const found = areOthersKnown ? marked : marked.filter((each) => hasNumber(each, countOf(context)))
  return found.map(idOf).filter((id) => !otherReplicas(context).includes(id))
}

/** Gives their ids. */
export async function recordOtherReplicas(context: InstanceContext): Promise<string[]> {
  if (countOf(context) < 2 || context.data.has(OTHER_REPLICAS)) return otherReplicas(context)
  const ids = numbered(context, await listMarked(context))
  await saveData(context, OTHER_REPLICAS, ids)
  return ids
}

/** The `data` of an adopted replica. The others are known by their source and their names. */
export async function adoptOtherReplicas(context: InstanceContext): Promise<Record<string, string[]>> {
  const count = countOf(context)
  if (count < 2) return {}
  const own = await requireInstance(context, context.id)
  // Under Heat, the last one keeps its number too.
  const stems = [textOf(own.name), textOf(own.name).replace(/-\d+$/, '')]
  const alike = (await listInstances(context)).filter(
    ({ id, name, replica_of }) =>
      id !== context.id &&
      objectIn(replica_of).id === context.properties.replica_of &&
      stems.includes(textOf(name).replace(/-\d+$/, '')),
  )
  return { [OTHER_REPLICAS]: numbered(context, alike) }
}

/** Also those that were never recorded, because the create was interrupted. */
export async function replicasToDelete(context: InstanceContext): Promise<string[]> {
  if (countOf(context) < 2) return []
  return [...new Set([...otherReplicas(context), ...(await listMarked(context)).map(idOf)])]
}

/** Trove refuses a datastore for a replica, which always has that of its source. */
export async function requireSameDatastore(context: InstanceContext, source: string): Promise<void> {
  const { datastore_type, datastore_version } = context.properties
  if (!datastore_type) return
  const { type, version } = objectIn((await requireInstance(context, source)).datastore)
  if (datastore_type === type && (!datastore_version || datastore_version === version)) return
  throw new Failure('Template', `A replica has the datastore of its source, ${textOf(type)} ${textOf(version)}.`, {
    hint: 'Correct "datastore_type" and "datastore_version", or leave them out.',
  })
}
