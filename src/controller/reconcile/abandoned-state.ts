import type { CloudIdentity, Connection } from '../../engine/model/desired-state.ts'
import { blockOf, type Stack } from '../../engine/index.ts'
import type { Readiness } from '../../engine/model/stack-status.ts'
import type { Cloud } from '../../resources/cloud/cloud.ts'
import { ABANDONED_LABEL, nameHash, SET_ASIDE } from '../../api/names.ts'
import { hasCode, type KubeClient } from '../../kube/client.ts'
import { type ObjectName, pathOf, SECRETS } from '../../kube/objects.ts'
import type { ControllerContext } from './context.ts'
import type { Resolved } from './source-reader.ts'
import { moveState } from '../../store/move.ts'
import { segmentName } from '../../store/segment.ts'

/** Slowly, since Keystone may lock an account after a few wrong passwords. */
const LOGIN_RETRY_MILLIS = { transient: 5000, refused: 120_000 }
const LOGIN_MILLIS = 60_000

export type Inheritance =
  /** The state under the HeatStack's name, if there is any now, is to be its own. */
  | { readonly kind: 'settled' }
  | { readonly kind: 'waiting'; readonly readiness: Readiness; readonly retryMillis?: number }

/** The label lets the plugin, the metric and the admission policy find the state. */
export async function labelAbandoned(client: KubeClient, stack: ObjectName, abandoned: boolean): Promise<void> {
  const body = { metadata: { labels: { [ABANDONED_LABEL]: abandoned ? 'true' : null } } }
  await client.patch(pathOf(SECRETS, segmentName(stack, 0)), body, { metadataOnly: true }).catch((error: unknown) => {
    if (!hasCode(error, 404)) throw error
  })
}

/** The name under which a stack's state waits while a HeatStack of that name runs in another cloud. */
function nameAside({ namespace, name }: ObjectName, { authURL, projectId, region }: CloudIdentity): ObjectName {
  return { namespace, name: name + SET_ASIDE + nameHash(JSON.stringify([authURL, projectId, region])).slice(0, 8) }
}

export function hasStateAside({ cache }: Pick<ControllerContext, 'cache'>, { namespace, name }: ObjectName): boolean {
  return cache.stubs.Secret.list(namespace).some(
    ({ of }) => of?.role === 'state' && of.stack.startsWith(name + SET_ASIDE),
  )
}

/**
 * Gives a new HeatStack the state that an earlier one of its name left in the same cloud, and sets aside state of any
 * other cloud. `abandonedStack` is the engine on the state that has the name now.
 */
export async function inheritState(
  { client, log, limits }: Pick<ControllerContext, 'client' | 'log' | 'limits'>,
  stack: ObjectName,
  abandonedStack: Stack<Cloud> | undefined,
  { cloud, notReady }: Pick<Resolved, 'cloud' | 'notReady'>,
): Promise<Inheritance> {
  if (notReady) {
    const { reason, message, outlook } = notReady
    const readiness: Readiness =
      reason === 'Invalid'
        ? { kind: 'stalled', reason, message }
        : { kind: outlook === 'stalled' ? 'stalled' : 'working', reason: 'SourceNotReady', message }
    return { kind: 'waiting', readiness, retryMillis: LOGIN_RETRY_MILLIS.refused }
  }
  const signal = AbortSignal.timeout(LOGIN_MILLIS)
  let connection: Connection<Cloud> | undefined
  try {
    connection = await cloud?.connect(signal)
    if (await abandonedStack?.isReachedBy(connection, signal)) return { kind: 'settled' }
  } catch (error) {
    const { readiness } = blockOf(error)
    return {
      kind: 'waiting',
      readiness,
      retryMillis: LOGIN_RETRY_MILLIS[readiness.kind === 'working' ? 'transient' : 'refused'],
    }
  }
  const elsewhere = abandonedStack?.view().cloud
  const moves: [ObjectName, ObjectName][] = []
  if (elsewhere) moves.push([stack, nameAside(stack, elsewhere)])
  if (connection) moves.push([nameAside(stack, connection.identity), stack])
  for (const [from, to] of moves) {
    const move = await moveState(client, from, to, limits)
    if (move.kind === 'refused')
      return { kind: 'waiting', readiness: { kind: 'stalled', reason: 'CloudChanged', message: move.message } }
    if (move.kind === 'moved')
      log.info({ namespace: stack.namespace, stack: from.name, to: to.name }, 'renamed abandoned state')
  }
  return { kind: 'settled' }
}
