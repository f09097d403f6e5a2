import { API_VERSION, KIND, requestAnnotation } from '../../api/names.ts'
import type { SpecInput } from '../../api/spec.ts'
import type { StoredStack } from '../../engine/index.ts'
import { hasCode } from '../../kube/client.ts'
import { readStoredStack } from '../../store/read-stack.ts'
import type { Cluster, LiveStack } from '../cluster/cluster.ts'
import { isPlaceholder, PLACEHOLDER_ANNOTATION } from '../cluster/placeholder.ts'
import { sendRequest } from '../cluster/requests.ts'
import { readStackDetails, type StackDetails } from '../inspect/stack-details.ts'
import { UserError } from '../user-error.ts'

const FORGET_ANNOTATION = requestAnnotation('forget')

/** For an abandoned stack: credentials to use in place of the stored ones. */
export interface CloudOverride {
  readonly cloudSecret?: string
  /** The entry in that Secret's clouds.yaml. */
  readonly cloud?: string
}

/** A stack that is to be deleted or abandoned. */
export type DeletionCandidate = { readonly name: string } & (
  | { readonly kind: 'live'; readonly details: StackDetails; readonly state: StoredStack | undefined }
  /** With a `placeholder` if an earlier command was interrupted. */
  | { readonly kind: 'abandoned'; readonly placeholder?: LiveStack; readonly state: StoredStack }
)

async function abandonedState({ client, namespace }: Cluster, name: string): Promise<StoredStack | undefined> {
  const stored = await readStoredStack(client, { namespace, name }).catch((error: unknown) => {
    if (hasCode(error, 403)) return undefined
    throw error
  })
  if (stored?.kind === 'unreadable') throw new UserError(stored.message)
  if (!stored || stored.documents.size === 0) return undefined
  if (!stored.store.isCopy) return stored.stack
  throw new UserError(
    `the state of ${name} is a restored copy, and the original may still be running elsewhere. ` +
      'To act on its resources, apply its HeatStack and claim the state first.',
  )
}

export async function findCandidate(
  cluster: Cluster,
  name: string,
  options: CloudOverride,
): Promise<DeletionCandidate> {
  if (options.cloud !== undefined && options.cloudSecret === undefined) {
    throw new UserError('--cloud names an entry of the clouds.yaml in a Secret; name that Secret with --cloud-secret')
  }
  const stack = await cluster.find(name)
  const state = !stack || isPlaceholder(stack) ? await abandonedState(cluster, name) : undefined
  if (state) return { kind: 'abandoned', name, placeholder: stack, state }
  const details = await readStackDetails(cluster, stack ?? (await cluster.get(name)))
  if (options.cloudSecret !== undefined) {
    throw new UserError(`--cloud-secret is for an abandoned stack; ${name} uses the credentials in its spec.cloud`)
  }
  return { kind: 'live', name, details, state: details.state }
}

/**
 * The operator acts only for a HeatStack, so an abandoned stack gets a placeholder that claims its state. The placeholder
 * is paused, so it creates and deletes nothing, and deleting it by other means abandons the state again.
 */
export async function claimAbandoned(
  cluster: Cluster,
  { name, placeholder, state }: DeletionCandidate & { kind: 'abandoned' },
  { cloudSecret, cloud: entry }: CloudOverride,
): Promise<LiveStack> {
  const region = state.cloud?.region || undefined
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

interface DeleteSettings {
  readonly deletionPolicy?: 'Delete' | 'Abandon'
  readonly forget?: boolean
  readonly unpause?: boolean
}

/** Sets the policy before deleting and unpauses after it, so that the operator never acts on only a part of this. */
export async function deleteHeatStack(cluster: Cluster, stack: LiveStack, settings: DeleteSettings): Promise<void> {
  const { deletionPolicy, forget = false, unpause = false } = settings
  const { uid, annotations } = stack.metadata
  if (deletionPolicy !== undefined || forget || annotations?.[FORGET_ANNOTATION] !== undefined) {
    await cluster.patch(stack, { deletionPolicy }, { [FORGET_ANNOTATION]: forget ? uid : null })
  }
  await cluster.delete(stack).catch(async (error: unknown) => {
    // The policy and the annotation are taken back, since they would decide what a later prune does.
    const before = { deletionPolicy: stack.spec.deletionPolicy ?? null }
    if (hasCode(error, 403)) await cluster.patch(stack, before, { [FORGET_ANNOTATION]: null }).catch(() => undefined)
    throw error
  })
  if (!unpause || !stack.spec.paused) return
  await cluster.patch(stack, { paused: false }).catch((error: unknown) => {
    if (!hasCode(error, 404)) throw error
  })
}
