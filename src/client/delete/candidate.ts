import { API_VERSION, KIND, requestAnnotation } from '../../api/names.ts'
import type { SpecInput } from '../../api/spec.ts'
import { hasCode } from '../../kube/client.ts'
import { loadState } from '../../store/load.ts'
import { readState, type State } from '../../engine/state/state.ts'
import { UserError } from '../user-error.ts'
import { sendRequest } from '../cluster/requests.ts'
import type { Cluster, LiveStack } from '../cluster/cluster.ts'
import type { StackDetails } from '../inspect/stack-details.ts'
import { isPlaceholder, PLACEHOLDER_ANNOTATION } from '../cluster/placeholder.ts'
import type { CloudOptions } from '../../cli/options/options.ts'

const FORGET_ANNOTATION = requestAnnotation('forget')

/** A stack that is to be deleted or abandoned. */
export type DeletionCandidate = { readonly name: string } & (
  | { readonly kind: 'live'; readonly details: StackDetails; readonly state: State | undefined }
  /** With a `placeholder` if an earlier command was interrupted. */
  | { readonly kind: 'abandoned'; readonly placeholder?: LiveStack; readonly state: State }
)

async function abandonedState({ client, namespace }: Cluster, name: string): Promise<State | undefined> {
  const stored = await loadState(client, { namespace, name }, { readOnly: true }).catch((error: unknown) => {
    if (hasCode(error, 403)) return undefined
    throw error
  })
  if (stored?.kind === 'unreadable') throw new UserError(stored.message)
  if (!stored || stored.documents.size === 0) return undefined
  if (!stored.store.isCopy) return readState(stored.documents)
  throw new UserError(
    `the state of ${name} is a restored copy, and the original may still be running elsewhere. ` +
      'To act on its resources, apply its HeatStack and claim the state first.',
  )
}

export async function findCandidate(cluster: Cluster, name: string, options: CloudOptions): Promise<DeletionCandidate> {
  if (options.cloud !== undefined && options.cloudSecret === undefined) {
    throw new UserError('--cloud names an entry of the clouds.yaml in a Secret; name that Secret with --cloud-secret')
  }
  const stack = await cluster.find(name)
  const state = !stack || isPlaceholder(stack) ? await abandonedState(cluster, name) : undefined
  if (state) return { kind: 'abandoned', name, placeholder: stack, state }
  const details = await cluster.details(stack ?? (await cluster.get(name)))
  if (options.cloudSecret !== undefined) {
    throw new UserError(`--cloud-secret is for an abandoned stack; ${name} uses the credentials in its spec.cloud`)
  }
  return { kind: 'live', name, details, state: details.state }
}

/**
 * The operator acts only for a HeatStack, so an abandoned stack gets one that takes its state. Being paused, it builds and
 * deletes nothing, and deleting it by other means abandons the state again.
 */
export async function claimAbandoned(
  cluster: Cluster,
  { name, placeholder, state }: DeletionCandidate & { kind: 'abandoned' },
  { cloudSecret, cloud: entry }: CloudOptions,
): Promise<LiveStack> {
  const region = state.record.cloud?.region || undefined
  const cloud = cloudSecret === undefined ? undefined : { secretRef: { name: cloudSecret }, name: entry, region }
  const spec: SpecInput = { cloud, template: { inline: '' }, paused: true, deletionPolicy: 'Abandon' }
  const metadata = { name, annotations: { [PLACEHOLDER_ANNOTATION]: 'true' } }
  const stack = placeholder
    ? await cluster.patch(placeholder, cloud ? { cloud: { ...cloud, name: entry ?? null } } : {})
    : await cluster.create({ apiVersion: API_VERSION, kind: KIND, metadata, spec })
  if (stack.metadata.deletionTimestamp) return stack
  const {
    result,
    message,
    stack: claimed,
  } = await sendRequest(cluster, stack, { name: 'claim', value: stack.metadata.uid })
  if (result !== 'Accepted') throw new UserError(`the state of ${name} cannot be claimed: ${message}`)
  return claimed
}

interface Deletion {
  readonly deletionPolicy?: 'Delete' | 'Abandon'
  readonly forget?: boolean
  readonly unpause?: boolean
}

/** In this order, so that the operator never sees a delete without its policy, or a placeholder that may run. */
export async function deleteHeatStack(cluster: Cluster, stack: LiveStack, deletion: Deletion): Promise<void> {
  const { deletionPolicy, forget = false, unpause = false } = deletion
  const { uid, annotations } = stack.metadata
  if (deletionPolicy !== undefined || forget || annotations?.[FORGET_ANNOTATION] !== undefined) {
    await cluster.patch(stack, { deletionPolicy }, { [FORGET_ANNOTATION]: forget ? uid : null })
  }
  await cluster.delete(stack).catch(async (error: unknown) => {
    // Left in place, either would decide what a later prune does.
    const before = { deletionPolicy: stack.spec.deletionPolicy ?? null }
    if (hasCode(error, 403)) await cluster.patch(stack, before, { [FORGET_ANNOTATION]: null }).catch(() => undefined)
    throw error
  })
  if (!unpause || !stack.spec.paused) return
  await cluster.patch(stack, { paused: false }).catch((error: unknown) => {
    if (!hasCode(error, 404)) throw error
  })
}
