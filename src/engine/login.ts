import type { CloudAccess, CloudIdentity, Connection } from './desire.ts'
import type { Workshop } from './run.ts'

/** The credentials lead to another project or region than the one that the stack's objects are in. */
export class CloudChanged extends Error {
  override readonly name = 'CloudChanged'
  constructor(pinned: CloudIdentity, found: CloudIdentity | undefined) {
    const place = ({ projectId, region }: CloudIdentity): string => `project ${projectId} in region ${region}`
    const now = found ? `spec.cloud leads to ${place(found)}` : 'spec.cloud is not set'
    super(`The stack's resources are in ${place(pinned)}, but ${now}. Nothing is done until it leads there again.`)
  }
}

export function holdsCloudObjects<C>({ state, catalogue }: Workshop<C>): boolean {
  const inCloud = (name: string): boolean => {
    const type = catalogue.types.get(name)
    return type?.kind !== 'object' || !type.cloudless
  }
  const objects = state.all().filter(({ kind, id, intended }) => kind === 'object' && (id !== '' || intended))
  return objects.some(({ type }) => inCloud(type)) || state.head.snapshots.some(({ parts }) => parts.length > 0)
}

/** Logs in and pins the cloud. A 404 means "gone" only in the right one. */
export async function login<C>(
  shop: Workshop<C>,
  access: CloudAccess<C> | undefined,
  signal: AbortSignal,
): Promise<Connection<C> | undefined> {
  const { state } = shop
  const { head } = state
  const connection = await access?.connect(signal)
  const found = connection?.identity
  const moved = head.cloud?.projectId !== found?.projectId || head.cloud?.region !== found?.region
  if (moved && head.cloud && holdsCloudObjects(shop)) throw new CloudChanged(head.cloud, found)
  if (moved || head.credentials !== access?.credentials) {
    const cured = head.failure?.category === 'Credentials' || head.failure?.category === 'Transport'
    if (cured && head.hold?.reason === 'Failed' && head.hold.retryable) head.pending.retry = true
    if (moved) head.verified = []
    Object.assign(head, { cloud: found, credentials: access?.credentials })
    state.touchHead()
    await state.flush()
  }
  return connection
}
