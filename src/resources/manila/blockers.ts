import type { JsonObject } from '../../hot/value/plain.ts'
import { objectsIn } from '../../openstack/http/fields.ts'
import type { ListOptions } from '../cloud/cloud.ts'
import type { HookContext } from '../common/hook-context.ts'
import { textsOf } from '../common/response.ts'
import type { DeleteBlocker } from '../rest/delete.ts'
import { listedBlockers } from '../rest/listed-blockers.ts'
import { manila } from './client.ts'

type Query = ListOptions['query']

/** The list at the microversion that brought it. Empty on an older cloud. */
async function listSince(
  context: HookContext,
  microversion: string,
  path: string,
  key: string,
  query: Query,
): Promise<JsonObject[]> {
  if (!(await manila(context).supports(microversion))) return []
  // Manila hides an experimental API, such as that of backups, from a request without this header.
  const headers = { 'x-openstack-manila-api-experimental': 'true' }
  return manila(context).list(path.split('/'), key, { query, microversion, headers })
}

async function blockersFrom(
  context: HookContext,
  lists: Record<string, Promise<JsonObject[]>>,
): Promise<DeleteBlocker[]> {
  return (await Promise.all(Object.entries(lists).map(([type, list]) => listedBlockers(context, type, list)))).flat()
}

/** A share in the recycle bin is in no ordinary list, and still holds its network and its type. */
async function sharesWith(context: HookContext, query: Query): Promise<JsonObject[]> {
  const lists = await Promise.all([
    manila(context).list(['shares'], 'shares', { query }),
    listSince(context, '2.69', 'shares', 'shares', { ...query, is_soft_deleted: true }),
  ])
  return lists.flat()
}

export function shareBlockers(context: HookContext): Promise<DeleteBlocker[]> {
  const { id } = context
  const query = { share_id: id }
  return blockersFrom(context, {
    share_snapshot: manila(context).list(['snapshots'], 'snapshots', { query }),
    // The active replica is the share itself.
    share_replica: listSince(context, '2.11', 'share-replicas', 'share_replicas', query).then((all) =>
      all.filter((replica) => replica.replica_state && replica.replica_state !== 'active'),
    ),
    share_transfer: listSince(context, '2.77', 'share-transfers', 'transfers', { resource_id: id }),
    share_backup: listSince(context, '2.80', 'share-backups', 'share_backups', query),
    resource_lock: listSince(context, '2.81', 'resource-locks', 'resource_locks', {
      resource_id: id,
      resource_action: 'delete',
    }),
  })
}

/** Manila deletes a share network only with its one subnet, which here is the one without an availability zone. */
async function addedSubnets(context: HookContext): Promise<JsonObject[]> {
  const subnets = objectsIn((await manila(context).read('share-networks', context.id))?.share_network_subnets)
  const own = subnets.find((subnet) => !subnet.availability_zone) ?? subnets[0]
  return subnets.filter((subnet) => subnet !== own)
}

export function shareNetworkBlockers(context: HookContext): Promise<DeleteBlocker[]> {
  const query = { share_network_id: context.id }
  return blockersFrom(context, {
    share: sharesWith(context, query),
    share_group: listSince(context, '2.31', 'share-groups', 'share_groups', query),
    share_network_subnet: addedSubnets(context),
  })
}

export function shareTypeBlockers(context: HookContext): Promise<DeleteBlocker[]> {
  const groupTypes = listSince(context, '2.31', 'share-group-types', 'share_group_types', { is_public: 'all' })
  return blockersFrom(context, {
    share: sharesWith(context, { share_type_id: context.id, all_tenants: 1 }),
    share_group_type: groupTypes.then((all) => all.filter((each) => textsOf(each.share_types).includes(context.id))),
  })
}
