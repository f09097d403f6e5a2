import { labelAbandoned } from './abandoned-state.ts'
import { HEAT_STACKS } from '../../api/heat-stack.ts'
import { nameHash, STATE_LABEL } from '../../api/names.ts'
import { type KubeObject, type ObjectName, pathOf, SECRETS } from '../../kube/objects.ts'
import { type EngineContext, storedView } from './create-engine.ts'
import type { ControllerContext } from './context.ts'
import { destroyState } from '../../store/destroy.ts'
import { segmentName } from '../../store/segment.ts'

function isTerminating({ metadata }: KubeObject): boolean {
  return metadata.deletionTimestamp !== undefined
}

/**
 * State whose HeatStack is gone is labelled, and kept for the day that it is applied again, until someone deletes it or its
 * namespace. Then the log is the last place that knows what is still in the cloud.
 */
export async function releaseOrphanedState(
  context: EngineContext & Pick<ControllerContext, 'log'>,
  stack: ObjectName,
): Promise<void> {
  const { client, cache, log } = context
  const { namespace, name } = stack
  const deleted = cache.madeFor(stack, 'Secret', 'state').some(isTerminating)
  const unlabelled = cache.stubs.Secret.get(segmentName(stack, 0))?.abandoned === false && !cache.summaries.get(stack)
  if (!deleted && !unlabelled) return
  // The watches may lag, and a selector hides the stacks that other processes run.
  if (await client.find(pathOf(HEAT_STACKS, stack), { metadataOnly: true })) return
  if (!deleted) return labelAbandoned(client, stack, true)
  const secrets = await client.select(pathOf(SECRETS, { namespace }), `${STATE_LABEL}=${nameHash(name)}`)
  if (!secrets.some(isTerminating)) return
  const view = await storedView(context, stack)
  const resources = view?.resources.flatMap(({ path, type, physicalId }) =>
    physicalId ? { path, type, physicalId } : [],
  )
  log.warn(
    { namespace, stack: name, stackId: view?.stackId, cloud: view?.cloud, resources },
    'releasing deleted state that has no HeatStack; its resources stay in the cloud',
  )
  await destroyState(client, stack)
}
