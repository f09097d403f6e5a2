import { holdsData, requireLossAllowed } from '../context/data-loss.ts'
import type { OperationContext } from '../context/operation-context.ts'
import type { Snapshot } from '../state/stack-record.ts'
import { placeholder } from '../state/instance.ts'
import type { StackContext } from '../context/job-context.ts'

type Part = Snapshot['parts'][number]

/** A snapshot of the applied revision, with a token for each resource that has contents to save. */
export function describeSnapshot<C>(
  { state, catalogue, clock, random }: StackContext<C>,
  name: string,
  revision: string,
): Snapshot {
  const parts = state.current().flatMap(({ path, type, ownership, region }): Part[] => {
    const found = catalogue.types.get(type)
    return found?.kind === 'object' && found.snapshots && ownership !== 'external'
      ? [{ path, type, region, token: random.uuid() }]
      : []
  })
  return { name, revision, parts, time: clock.now(), status: 'IN_PROGRESS' }
}

async function onPart<C>(
  effort: OperationContext<C>,
  { path, type, token }: Part,
  hook: 'take' | 'restore',
): Promise<boolean> {
  const { run, cancellation } = effort
  const instance = run.state.at(path).at(-1)
  if (instance?.type !== type || cancellation.draining.aborted) return !cancellation.draining.aborted
  const action = hook === 'take' ? 'SNAPSHOT' : 'RESTORE'
  try {
    if (hook === 'restore' && holdsData(run.shop, instance)) requireLossAllowed(run.state, effort.operation, instance)
    await run.retry(path, cancellation.draining, () => run.ownership.require(instance))
    run.transition(instance, action, 'IN_PROGRESS')
    await run.retry(path, cancellation.draining, async () =>
      run.objectType(instance).snapshots?.[hook](run.context(instance), token),
    )
    run.transition(
      instance,
      action,
      'COMPLETE',
      `${instance.id} ${hook === 'take' ? 'backed up' : 'overwritten'}`,
      true,
    )
    return true
  } catch (error) {
    effort.failInstance(instance, error)
    return false
  }
}

/** One part at a time, since a server's snapshot and that of its volume each need the other to be idle. */
export async function throughSnapshot<C>(
  effort: OperationContext<C>,
  snapshot: Snapshot,
  hook: 'take' | 'restore',
): Promise<boolean> {
  for (const part of snapshot.parts) if (!(await onPart(effort, part, hook))) return false
  return true
}

export async function removeSnapshot<C>(effort: OperationContext<C>, snapshot: Snapshot): Promise<boolean> {
  const { run, cancellation } = effort
  const removals = snapshot.parts.map(async ({ path, type, token, region }) => {
    const stand = placeholder({ key: token, region, path, type })
    try {
      await run.retry(path, cancellation.draining, async () => {
        // Whoever took the object may have done so from a backup of this state, which lists the snapshot too.
        const source = run.state.at(path).at(-1)
        const taken =
          (source && (await run.ownership.isTaken(source))) || run.state.record.claimedElsewhereAt !== undefined
        if (!taken) await run.objectType(stand).snapshots?.remove(run.context(stand), token)
        const outcome = taken ? 'left as it is: another stack has taken its source' : 'deleted'
        run.state.addEvent(path, 'SNAPSHOT_COMPLETE', `${token} of snapshot "${snapshot.name}" ${outcome}`, true, true)
      })
      return true
    } catch (error) {
      effort.fail(error, { path, type })
      return false
    }
  })
  if (!(await Promise.all(removals)).every(Boolean)) return false
  run.state.record.snapshots = run.state.record.snapshots.filter((other) => other !== snapshot)
  run.state.touchRecord()
  return true
}
