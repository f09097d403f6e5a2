import { isReady } from '../machine/instance-phase.ts'
import { type Instance, isInCloud } from '../machine/instance.ts'
import {
  changedServices,
  type CloudAccess,
  type CloudIdentity,
  type Connection,
  isSamePlace,
} from '../model/desired-state.ts'
import { rethrowIfInterrupted } from './interruptions.ts'
import { createJobContext } from './job-context.ts'
import { connectionFor } from './lookups.ts'
import { type AbortSignals, resourceContext } from './resource-context.ts'
import { objectTypeOf, type StackContext } from './stack-context.ts'

const SAMPLE = 20
const NO_SUCH_ID = 'ffffffff-ffff-4fff-bfff-ffffffffffff'

/** The credentials lead to another project or region than the one that the stack's objects are in. */
export class CloudChanged extends Error {
  override readonly name = 'CloudChanged'
  constructor(pinned: CloudIdentity, found: CloudIdentity | undefined) {
    const place = ({ projectId, region, authURL, serviceChoices }: CloudIdentity): string =>
      `project ${projectId} in region ${region}${found && isSamePlace(pinned, found) ? ` of ${authURL}` : ''}` +
      (serviceChoices ? ` (${describeChoices(serviceChoices)})` : '')
    const now = found ? `spec.cloud leads to ${place(found)}` : 'spec.cloud is not set'
    super(`The stack's resources are in ${place(pinned)}, but ${now}. Nothing is done until it leads there again.`)
  }
}

function describeChoices(choices: Readonly<Record<string, string>>): string {
  return Object.entries(choices)
    .map(([service, choice]) => `${service}: ${choice}`)
    .toSorted()
    .join('; ')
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
  const changed = changedServices(pinned, connection.identity)
  const sameKeystone = pinned.authURL === connection.identity.authURL
  if (changed.size === 0 && sameKeystone) return true
  // One Keystone may have several addresses, and a clone of a cloud has the same ids, so only the objects can tell.
  const objects = stack.state
    .all()
    .filter((each) => isReady(each) && isInCloud(each) && !objectTypeOf(stack, each).cloudless)
    .toSorted((a, b) => b.createdIn - a.createdIn)
  const alike = Map.groupBy(objects, ({ type, region }) => `${type} ${region}`).values()
  const answers = [...alike].map((group) => evidenceFrom(stack, connection, signals, group.slice(0, SAMPLE)))
  const evidence = (await Promise.all(answers)).flatMap((each) => each ?? [])
  // If one service has moved, the objects of the others prove nothing.
  const moved = evidence.filter(({ service }) => changed.has(service))
  const mustShow = [...Map.groupBy(moved, ({ service, region }) => `${service} ${region}`).values()]
  if (!sameKeystone && evidence.length > 0) mustShow.push(evidence)
  return mustShow.every((group) => group.some(({ shown }) => shown))
}

/** Whether a service has any of some objects. */
interface Evidence {
  readonly service: string
  readonly region: string | undefined
  readonly shown: boolean
}

/** For objects of one type and region. Undefined if they would read as present anywhere, as a quota or a signed URL does. */
async function evidenceFrom(
  stack: StackContext,
  connection: Connection,
  signals: AbortSignals,
  objects: readonly Instance[],
): Promise<Evidence | undefined> {
  const region = objects[0]?.region
  const regional = connectionFor(connection, region)
  // A read that finds nothing ends at the service that would have the object.
  let service = ''
  const observed = regional.observed?.((used) => void (service = used)) ?? regional
  const context = createJobContext(stack, { ...observed, inRegion: () => observed }, signals)
  const isShown = async (instance: Instance): Promise<boolean> =>
    (await objectTypeOf(context, instance).read(resourceContext(context, instance))) !== undefined
  const shown = await Promise.all(objects.map(isShown))
  const present = objects[shown.indexOf(true)]
  if (!present) return { service, region, shown: false }
  const showsAnything = await isShown({ ...present, id: NO_SUCH_ID }).catch((error: unknown) => {
    // A service may refuse an id of the wrong form.
    rethrowIfInterrupted(error, signals.signal)
    return false
  })
  return showsAnything && !shown.includes(false) ? undefined : { service, region, shown: !showsAnything }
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
  const hasMoved = !isSamePlace(pinned, found) || (pinned && found && changedServices(pinned, found).size > 0)
  if (hasMoved || credentials !== access?.credentials) {
    state.dispatch({ kind: 'logged-in', cloud: found, credentials: access?.credentials })
    await state.flush()
  }
  return connection
}
