import type { CloudAccess, CloudIdentity, Connection } from '../model/desired-state.ts'
import { isInCloud } from '../state/instance.ts'
import { Run, type Signals, type Workshop } from './job-context.ts'

const SAMPLE = 20

/** The credentials lead to another project or region than the one that the stack's objects are in. */
export class CloudChanged extends Error {
  override readonly name = 'CloudChanged'
  constructor(pinned: CloudIdentity, found: CloudIdentity | undefined) {
    const place = ({ projectId, region, authURL }: CloudIdentity): string =>
      `project ${projectId} in region ${region}${found && isSamePlace(pinned, found) ? ` of ${authURL}` : ''}`
    const now = found ? `spec.cloud leads to ${place(found)}` : 'spec.cloud is not set'
    super(`The stack's resources are in ${place(pinned)}, but ${now}. Nothing is done until it leads there again.`)
  }
}

export function holdsCloudObjects<C>({ state, catalogue }: Workshop<C>): boolean {
  const inCloud = (name: string): boolean => {
    const type = catalogue.types.get(name)
    return type?.kind !== 'object' || !type.cloudless
  }
  const objects = state.all().filter(isInCloud)
  return objects.some(({ type }) => inCloud(type)) || state.head.snapshots.some(({ parts }) => parts.length > 0)
}

function isSamePlace(a: CloudIdentity | undefined, b: CloudIdentity | undefined): boolean {
  return a?.projectId === b?.projectId && a?.region === b?.region
}

/** Whether the stack's objects, if it has any, are where the connection leads. */
export async function leadsToObjects<C>(
  shop: Workshop<C>,
  connection: Connection<C> | undefined,
  signals: Signals,
): Promise<boolean> {
  const pinned = shop.state.head.cloud
  if (!pinned || !holdsCloudObjects(shop)) return true
  if (!connection || !isSamePlace(pinned, connection.identity)) return false
  if (pinned.authURL === connection.identity.authURL) return true
  // One Keystone may have several addresses, and a clone of a cloud has the same ids, so only the objects can tell.
  const run = new Run(shop, connection, signals)
  const objects = shop.state.all().filter((each) => each.ready && isInCloud(each) && !run.objectType(each).cloudless)
  const sample = objects.toSorted((a, b) => b.born - a.born).slice(0, SAMPLE)
  const shown = await Promise.all(sample.map((each) => run.objectType(each).read(run.context(each))))
  return sample.length === 0 || shown.some(Boolean)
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
  const moved = !isSamePlace(head.cloud, found)
  if (head.cloud && !(await leadsToObjects(shop, connection, { signal, abandon: signal }))) {
    throw new CloudChanged(head.cloud, found)
  }
  if (moved || head.credentials !== access?.credentials) {
    const cured = head.failure?.category === 'Credentials' || head.failure?.category === 'Transport'
    if (cured && head.hold?.reason === 'Failed' && head.hold.retryable) head.pending.retry = true
    if (moved) Object.assign(head, { verified: [], lostRequests: undefined })
    Object.assign(head, { cloud: found, credentials: access?.credentials })
    state.touchHead()
    await state.flush()
  }
  return connection
}
