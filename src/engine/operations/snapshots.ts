import { holdsData, requireLossAllowed } from '../state/data-loss.ts'
import type { Effort } from '../context/operation-context.ts'
import type { Snapshot } from '../state/stack-record.ts'
import { placeholder } from '../state/instance.ts'
import type { Workshop } from '../context/job-context.ts'

type Part = Snapshot['parts'][number]

/** A snapshot of the applied revision, with a token for each resource that has contents to save. */
export function describeSnapshot<C>(
  { state, catalogue, clock, random }: Workshop<C>,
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

async function onPart<C>(effort: Effort<C>, { path, type, token }: Part, hook: 'take' | 'restore'): Promise<boolean> {
  const { run, brake } = effort
  const instance = run.state.at(path).at(-1)
  if (instance?.type !== type || brake.halt.aborted) return !brake.halt.aborted
  const action = hook === 'take' ? 'SNAPSHOT' : 'RESTORE'
  try {
    if (hook === 'restore' && holdsData(run.shop, instance)) requireLossAllowed(run.state, effort.operation, instance)
    await run.persevere(path, brake.halt, () => run.ownership.require(instance))
    run.transition(instance, action, 'IN_PROGRESS')
    await run.persevere(path, brake.halt, async () =>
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
  effort: Effort<C>,
  snapshot: Snapshot,
  hook: 'take' | 'restore',
): Promise<boolean> {
  for (const part of snapshot.parts) if (!(await onPart(effort, part, hook))) return false
  return true
}

export async function removeSnapshot<C>(effort: Effort<C>, snapshot: Snapshot): Promise<boolean> {
  const { run, brake } = effort
  const removals = snapshot.parts.map(async ({ path, type, token, region }) => {
    const stand = placeholder({ key: token, region, path, type })
    try {
      await run.persevere(path, brake.halt, async () => {
        // Whoever took the object may have done so from a backup of this state, which lists the snapshot too.
        const source = run.state.at(path).at(-1)
        const taken =
          (source && (await run.ownership.isTaken(source))) || run.state.head.claimedElsewhereAt !== undefined
        if (!taken) await run.objectType(stand).snapshots?.remove(run.context(stand), token)
        const outcome = taken ? 'left as it is: another stack has taken its source' : 'deleted'
        run.state.record(path, 'SNAPSHOT_COMPLETE', `${token} of snapshot "${snapshot.name}" ${outcome}`, true, true)
      })
      return true
    } catch (error) {
      effort.fail(error, { path, type })
      return false
    }
  })
  if (!(await Promise.all(removals)).every(Boolean)) return false
  run.state.head.snapshots = run.state.head.snapshots.filter((other) => other !== snapshot)
  run.state.touchHead()
  return true
}
