import { poll } from '../../engine/resource/poll.ts'
import type { Change, ChangeMethod } from '../../engine/resource/resource-type.ts'
import { integer, reference, string } from '../../engine/resource/schema.ts'
import type { JsonObject } from '../../hot/value/plain.ts'
import type { HookContext } from '../common/hook-context.ts'
import { pollWithin } from '../common/limited-poll.ts'
import { inAddressScope } from '../common/owner-record.ts'
import { problemIf } from '../common/property-rules.ts'
import { textOf } from '../common/response.ts'
import type { RestDeclaration } from '../rest/declaration.ts'
import { inLabels } from '../rest/marking.ts'
import { RestObject } from '../rest/rest-object.ts'
import { restResource } from '../rest/rest-resource.ts'
import { dropEmpty } from '../rest/unique-name.ts'
import { CONDUCTOR_MILLIS, magnum, notStartedFailure, readCluster, reasonOf, statusFailure } from './client.ts'
import { groupSize } from './node-groups.ts'

/** Data key: the API may still answer 404 for the cluster, because its conductor has not recorded it yet. */
const UNSEEN = 'unseen'
const NAME = /^[a-zA-Z][\w.-]{0,241}$/

const properties = {
  name: string('Defaults to a name made from the stack and the resource.'),
  cluster_template: reference('magnum.cluster_template', 'The template to build it from.')
    .required()
    .sentAs('cluster_template_id'),
  keypair: string("The key pair for its nodes. By default, the template's.").custom('nova.keypair'),
  node_count: integer('The number of nodes in its default worker group.')
    .range({ min: 1 })
    .default(1)
    .updatable()
    .sentAs(false),
  master_count: integer('The number of control plane nodes. Only some drivers of newer releases can change it.')
    .range({ min: 1 })
    .default(1)
    .updatable()
    .sentAs(false),
  discovery_url: string('Where its nodes find each other. Magnum cannot change it.').updatable().sentAs(false),
  create_timeout: integer('The minutes that Magnum allows for the build. It has no meaning afterwards.')
    .range({ min: 0 })
    .default(60)
    .updatable()
    .sentAs(false),
}

/** The end of a generated name is what makes it unique. */
function allowedName(generated: string): string {
  const name = generated.replaceAll(/[^\w.-]/g, '-').slice(-241)
  return NAME.test(name) ? name : `c${name}`
}

function classify({ before, after, changed, unknown }: Change<typeof properties>): ChangeMethod | undefined {
  if (changed.has('discovery_url') && (before.discovery_url ?? '') !== (after.discovery_url ?? '')) {
    return { action: 'refuse', because: ['discovery_url'], message: "Magnum cannot change a cluster's discovery_url" }
  }
  const counts = ['node_count', 'master_count'] as const
  const shrinks = counts.some((count) => after[count] < before[count] || unknown?.has(count))
  return shrinks ? { action: 'update', destroys: 'the nodes beyond the new count, with their disks' } : undefined
}

function waitUntilSeen(context: HookContext): Promise<boolean> {
  return pollWithin(context, `Magnum to record cluster ${context.id}`, CONDUCTOR_MILLIS, async () =>
    Boolean(await readCluster(context)),
  )
}

function isDeleting({ status }: JsonObject): boolean {
  return status === 'DELETE_IN_PROGRESS' || status === 'DELETE_COMPLETE'
}

/** The status of an earlier failure stays until the conductor starts, so it says nothing of this delete. */
async function deleteCluster(context: HookContext): Promise<void> {
  if (context.data.has(UNSEEN)) await waitUntilSeen(context)
  const before = await readCluster(context)
  if (!before) return
  if (!isDeleting(before)) await magnum(context).delete(['clusters', context.id])
  const work = `delete cluster ${context.id}`
  const started = await pollWithin(context, `Magnum to ${work}`, CONDUCTOR_MILLIS, async () => {
    const live = await readCluster(context)
    return !live || isDeleting(live) || (live.status === 'DELETE_FAILED' && live.updated_at !== before.updated_at)
  })
  if (!started) {
    const live = await readCluster(context)
    if (live) throw live.status === 'DELETE_FAILED' ? statusFailure(context, live) : notStartedFailure(work)
  }
  await poll(context, `cluster ${context.id} to be deleted`, async () => {
    const live = await readCluster(context)
    if (live && !isDeleting(live)) throw statusFailure(context, live)
    return !live
  })
}

const declaration: RestDeclaration<typeof properties> = {
  summary: 'A Kubernetes cluster, built from a cluster template.',
  service: 'container-infra',
  collection: 'clusters',
  item: 'cluster',
  idField: 'uuid',
  listsOtherProjects: true,
  holdsData: true,
  marking: inLabels,
  readOnly: true,
  ownerRecord: inAddressScope(),
  properties,
  attributes: {
    api_address: "The URL of the cluster's API.",
    cluster_template_id: 'The id of its template.',
    coe_version: 'The version of Kubernetes.',
    container_version: 'The version of the container engine.',
    create_timeout: 'The minutes that were allowed for the build.',
    discovery_url: 'Where its nodes find each other.',
    keypair: 'The key pair of its nodes.',
    master_addresses: 'The addresses of its control plane nodes.',
    master_count: 'The number of control plane nodes.',
    name: 'Its name.',
    node_addresses: 'The addresses of its workers.',
    node_count: 'The number of workers in all its node groups.',
    stack_id: 'The id under which the driver keeps it, such as that of a Heat stack.',
    status: 'Its status.',
    status_reason: 'The reason for its status.',
  },
  validate: ({ name }) =>
    problemIf(
      name && !NAME.test(name),
      'name',
      'Magnum takes a letter, followed by up to 241 letters, digits, dots, hyphens and underscores.',
    ),
  classify,
  translate: dropEmpty('name'),
  body: (fields, { name }) => (name || !fields.name ? fields : { ...fields, name: allowedName(textOf(fields.name)) }),
  // Without `merge_labels`, the marker would take the place of all the template's labels.
  extraCreateFields: ({ properties: { node_count, master_count, discovery_url, create_timeout } }) =>
    Promise.resolve({
      node_count,
      master_count,
      create_timeout,
      discovery_url: discovery_url || undefined,
      merge_labels: true,
    }),
  separately: { node_count: groupSize('node_count', 'worker'), master_count: groupSize('master_count', 'master') },
  // A cluster whose update failed is still running, so that is drift and no reason to replace it.
  statuses: {
    busy: ['CREATE_IN_PROGRESS', 'UPDATE_IN_PROGRESS', 'ROLLBACK_IN_PROGRESS'],
    failed: ['CREATE_FAILED', 'DELETE_FAILED'],
  },
  isDeleting,
  failureReason: (_, live) => Promise.resolve(reasonOf(live)),

  prepare: () => Promise.resolve({ [UNSEEN]: true }),
  async completeCreate(context) {
    if (!(await waitUntilSeen(context))) throw notStartedFailure(`create cluster ${context.id}`)
    await context.save({ [UNSEEN]: undefined })
    const live = await new RestObject(declaration, context).waitUntilReady()
    if (isDeleting(live)) throw statusFailure(context, live)
  },
  delete: deleteCluster,
}

export const cluster = restResource('OS::Magnum::Cluster', declaration)
