import { isReady } from '../machine/instance-phase.ts'
import { isInCloud } from '../machine/instance.ts'
import { type CloudAccess, type CloudIdentity, type Connection, isSamePlace } from '../model/desired-state.ts'
import { createJobContext } from './job-context.ts'
import { type AbortSignals, resourceContext } from './resource-context.ts'
import { objectTypeOf, type StackContext } from './stack-context.ts'

const SAMPLE = 20

/** The credentials lead to another project or region than the one that the stack's objects are in. */
export class CloudChanged extends Error {
  override readonly name = 'CloudChanged'
  constructor(pinned: CloudIdentity, found: CloudIdentity | undefined) {
    const place = ({ projectId, region, authURL, serviceChoices }: CloudIdentity): string =>
      `project ${projectId} in region ${region}${found && isSamePlace(pinned, found) ? ` of ${authURL}` : ''}` +
      (serviceChoices ? ` (${serviceChoices})` : '')
    const now = found ? `spec.cloud leads to ${place(found)}` : 'spec.cloud is not set'
    super(`The stack's resources are in ${place(pinned)}, but ${now}. Nothing is done until it leads there again.`)
  }
}

export function holdsCloudObjects({ state, catalogue }: StackContext): boolean {
  const inCloud = (name: string): boolean => {
    const type = catalogue.types.get(name)
    return type?.kind !== 'object' || !type.cloudless
  }
  const objects = state.all().filter(isInCloud)
  return objects.some(({ type }) => inCloud(type)) || state.record.snapshots.some(({ parts }) => parts.length > 0)
}

/** Whether the stack's objects, if it has any, are where the connection leads. */
export async function leadsToObjects(
  stack: StackContext,
  connection: Connection | undefined,
  signals: AbortSignals,
): Promise<boolean> {
  const pinned = stack.state.record.cloud
  if (!pinned || !holdsCloudObjects(stack)) return true
  if (!connection || !isSamePlace(pinned, connection.identity)) return false
  const sameServices = pinned.serviceChoices === connection.identity.serviceChoices
  if (sameServices && pinned.authURL === connection.identity.authURL) return true
  // One Keystone may have several addresses, and a clone of a cloud has the same ids, so only the objects can tell.
  const context = createJobContext(stack, connection, signals)
  const objects = context.state
    .all()
    .filter((each) => isReady(each) && isInCloud(each) && !objectTypeOf(context, each).cloudless)
    .toSorted((a, b) => b.createdIn - a.createdIn)
  // If one service has moved, the objects of the others prove nothing, so each type has to show an object.
  const groups = Map.groupBy(objects, ({ type }) => (sameServices ? '' : type))
  const shown = await Promise.all(
    [...groups.values()].map((group) =>
      Promise.all(
        group.slice(0, SAMPLE).map((each) => objectTypeOf(context, each).read(resourceContext(context, each))),
      ),
    ),
  )
  return shown.every((sample) => sample.some(Boolean))
}

/** Logs in and pins the cloud. A 404 means "gone" only in the right one. */
export async function login<C>(
  context: StackContext,
  access: CloudAccess<C> | undefined,
  signal: AbortSignal,
): Promise<Connection<C> | undefined> {
  const { state } = context
  const connection = await access?.connect(signal)
  const found = connection?.identity
  const { cloud: pinned, credentials } = state.record
  if (pinned && !(await leadsToObjects(context, connection, { signal, forceSignal: signal }))) {
    throw new CloudChanged(pinned, found)
  }
  const hasMoved = !isSamePlace(pinned, found) || pinned?.serviceChoices !== found?.serviceChoices
  if (hasMoved || credentials !== access?.credentials) {
    state.dispatch({ kind: 'logged-in', cloud: found, credentials: access?.credentials })
    await state.flush()
  }
  return connection
}
