import { setResourceStatus } from '../context/activity.ts'
import { holdsData, requireLossAllowed } from '../context/data-loss.ts'
import type { OperationContext } from '../context/operation-context.ts'
import { resourceContext } from '../context/resource-context.ts'
import { objectTypeOf, type StackContext } from '../context/stack-context.ts'
import { placeholder } from '../machine/instance.ts'
import type { Snapshot } from '../machine/snapshot.ts'
import { Failure, Forbidden } from '../model/failure.ts'
import type { State } from '../state/state.ts'
import { failInstance } from '../steps/record-failure.ts'

type Part = Snapshot['parts'][number]

/** A snapshot of the applied revision, with a token for each resource that has contents to save. */
export function describeSnapshot({ state, catalogue, clock, random }: StackContext, name: string): Snapshot {
  const { applied: revision } = state.record
  if (revision === undefined) throw new Failure('Internal', 'a stack with no good revision cannot have a snapshot')
  const parts = state.current().flatMap(({ path, key, type, ownership, region }): Part[] => {
    const found = catalogue.types.get(type)
    return found?.kind === 'object' && found.snapshots && ownership !== 'external'
      ? [{ path, key, type, region, token: random.uuid() }]
      : []
  })
  return { name, revision, parts, time: clock.now(), status: 'IN_PROGRESS' }
}

/** A snapshot follows the resource that it was taken from when that moves. */
export function pathOfPart(state: State, { key = '', path }: Part): string {
  return state.byKey(key)?.path ?? path
}

async function onPart(context: OperationContext, part: Part, hook: 'take' | 'restore'): Promise<boolean> {
  const { cancellation } = context
  const { type, token } = part
  const path = pathOfPart(context.state, part)
  const instance = context.state.at(path).at(-1)
  if (instance?.type !== type || cancellation.draining.aborted) return !cancellation.draining.aborted
  const action = hook === 'take' ? 'SNAPSHOT' : 'RESTORE'
  try {
    if (instance.movedTo)
      throw new Forbidden(
        'InUse',
        `it has moved to HeatStack ${instance.movedTo.stack}, so this stack does not change it`,
      )
    if (hook === 'restore' && holdsData(context, instance))
      requireLossAllowed(context.state, context.operation, instance)
    await context.activity.retry(path, cancellation.draining, () => context.ownership.require(instance))
    setResourceStatus(context, instance, action, 'IN_PROGRESS')
    await context.activity.retry(path, cancellation.draining, async () =>
      objectTypeOf(context, instance).snapshots?.[hook](resourceContext(context, instance), token),
    )
    setResourceStatus(
      context,
      instance,
      action,
      'COMPLETE',
      `${instance.id} ${hook === 'take' ? 'backed up' : 'overwritten'}`,
      true,
    )
    return true
  } catch (error) {
    failInstance(context, instance, error)
    return false
  }
}

/** One part at a time, since a server's snapshot and that of its volume each need the other to be idle. */
export async function forEachPart(
  context: OperationContext,
  snapshot: Snapshot,
  hook: 'take' | 'restore',
): Promise<boolean> {
  for (const part of snapshot.parts) if (!(await onPart(context, part, hook))) return false
  return true
}

export async function removeSnapshot(context: OperationContext, snapshot: Snapshot): Promise<boolean> {
  const { cancellation } = context
  const removals = snapshot.parts.map(async ({ path, type, token, region }) => {
    const stub = placeholder({ key: token, region, path, type })
    try {
      await context.activity.retry(path, cancellation.draining, async () => {
        // Whoever took the object may have done so from a backup of this state, which lists the snapshot too.
        const source = context.state.at(path).at(-1)
        const taken =
          (source && (await context.ownership.isTaken(source))) || context.state.record.claimedElsewhereAt !== undefined
        if (!taken) await objectTypeOf(context, stub).snapshots?.remove(resourceContext(context, stub), token)
        const outcome = taken ? 'left as it is: another stack has taken its source' : 'deleted'
        context.state.addEvent(
          path,
          'SNAPSHOT_COMPLETE',
          `${token} of snapshot "${snapshot.name}" ${outcome}`,
          true,
          true,
        )
      })
      return true
    } catch (error) {
      context.failures.add(error, { path, type })
      return false
    }
  })
  if (!(await Promise.all(removals)).every(Boolean)) return false
  context.state.dispatch({ kind: 'snapshot-removed', name: snapshot.name })
  return true
}
