import { HEAT_STACKS, type HeatStack, statusOf } from '../../api/heat-stack.ts'
import { KIND } from '../../api/names.ts'
import { specSchema } from '../../api/spec.ts'
import { hasCode } from '../../kube/client.ts'
import { DATA_COLLECTIONS, type DataKind, type DataObject, keyOf, type ObjectName, pathOf } from '../../kube/objects.ts'
import { listAbandoned } from '../cluster/abandoned.ts'
import type { Cluster, LiveStack } from '../cluster/cluster.ts'
import { applyFields } from './apply.ts'
import { asStored, DATA_FIELDS } from './data-objects.ts'
import type { Manifests } from './manifests.ts'
import { type PruneOptions, pruneRule } from './tracking.ts'

/** The cluster as it is, and its ConfigMaps and Secrets as they would be once the manifests are applied. */
export interface AppliedCluster {
  /** The HeatStacks that there are now, by `namespace/name`. */
  readonly live: ReadonlyMap<string, LiveStack>
  readonly pruned: readonly LiveStack[]
  /** The stacks, live or abandoned, that have taken resources from this one or are about to. */
  takersOf(giver: ObjectName): string[]
  /** `kept` has the keys that stay although the manifest lacks them. Throws KubeError. */
  data(
    kind: DataKind,
    name: ObjectName,
  ): Promise<{ readonly object?: DataObject; readonly kept?: readonly string[]; readonly isPruned?: boolean }>
}

function ignoreForbidden(error: unknown): undefined {
  if (!hasCode(error, 403)) throw error
}

async function listStacks({ client }: Cluster, namespaces: ReadonlySet<string>): Promise<LiveStack[]> {
  const list = async (namespace?: string): Promise<HeatStack[]> => {
    const found: HeatStack[] = []
    for await (const { items } of client.pages<HeatStack>(pathOf(HEAT_STACKS, { namespace }))) found.push(...items)
    return found
  }
  const objects = (await list().catch(ignoreForbidden)) ?? (await Promise.all([...namespaces].map(list))).flat()
  return objects.flatMap((object) => {
    const spec = specSchema.safeParse(object.spec).data
    return spec ? { metadata: object.metadata, spec, status: statusOf(object) } : []
  })
}

export async function readAppliedCluster(
  cluster: Cluster,
  manifests: Manifests,
  options: PruneOptions,
): Promise<AppliedCluster> {
  const given = manifests.all.map(({ metadata }) => metadata.namespace)
  const namespaces = new Set(given.length > 0 ? given : [cluster.namespace])
  const live = new Map((await listStacks(cluster, namespaces)).map((stack) => [keyOf(stack.metadata), stack]))
  const found = new Map<string, Promise<DataObject | undefined>>()
  const find = (kind: DataKind, name: ObjectName): Promise<DataObject | undefined> => {
    const path = pathOf(DATA_COLLECTIONS[kind], name)
    const object = found.get(path) ?? cluster.client.find<DataObject>(path)
    found.set(path, object)
    return object
  }
  const members = manifests.all.map(async ({ kind, metadata }) => {
    const object = kind === KIND ? live.get(keyOf(metadata)) : await find(kind, metadata).catch(ignoreForbidden)
    return object?.metadata ?? metadata
  })
  const isPrunable = pruneRule(await Promise.all(members), namespaces, options)
  const abandoned = await Promise.all([...namespaces].map((namespace) => listAbandoned(cluster.client, namespace)))
  const takers = [
    ...[...live.values()].map(({ metadata: { namespace, name }, spec: { moved = [] } }) => ({
      namespace,
      name,
      movedWith: moved.flatMap(({ stack }) => stack ?? []),
    })),
    ...abandoned.flatMap((stacks) => stacks ?? []),
  ].filter(({ movedWith }) => movedWith.length > 0)
  return {
    live,
    takersOf: (giver) =>
      takers
        .filter(({ namespace, movedWith }) => namespace === giver.namespace && movedWith.includes(giver.name))
        .map(({ name }) => name),
    pruned: [...live.values()].filter(
      ({ metadata }) => !manifests.find(KIND, metadata) && !metadata.deletionTimestamp && isPrunable(metadata),
    ),
    async data(kind, name) {
      const manifest = manifests.find(kind, name)
      if (manifest) {
        const { fields, kept } = applyFields(
          await find(kind, name).catch(ignoreForbidden),
          manifest.fields,
          DATA_FIELDS,
        )
        return { object: asStored(name, fields), kept: kind === 'ConfigMap' ? kept : [] }
      }
      const object = await find(kind, name)
      const isEncrypted = kind === 'Secret' && manifests.encrypted.has(keyOf(name))
      return object && !isEncrypted && isPrunable(object.metadata) ? { isPruned: true } : { object }
    },
  }
}
