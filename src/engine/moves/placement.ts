import { markerOf } from '../context/ownership.ts'
import type { StackContext } from '../context/stack-context.ts'
import { isReady } from '../machine/instance-phase.ts'
import type { Instance } from '../machine/instance.ts'
import { movesOf, type PathPairs, type Placement } from '../machine/move-records.ts'
import { goesBack } from '../machine/operation.ts'
import { operationOf } from '../machine/stack-record.ts'
import { nameOf, parentPath } from '../model/path.ts'
import type { State } from '../state/state.ts'

/** The path that each instance is to have. */
export type Destinations = Map<Instance, string>

/** The pair with the longest `from` decides. Undefined if none covers the path. */
export function movedPath(pairs: ReadonlyMap<string, string>, path: string): string | undefined {
  for (let outer = path; outer !== ''; outer = parentPath(outer)) {
    const to = pairs.get(outer)
    if (to !== undefined) return to + path.slice(outer.length)
  }
  return undefined
}

export function reversed(pairs: PathPairs): PathPairs {
  return pairs.map(([from, to]) => [to, from])
}

/** The instances that a move can take along: not one that has lost its path, nor what is nested in such a one. */
export function movable(state: State): Instance[] {
  const isDisplaced = (instance: Instance | undefined): boolean =>
    instance !== undefined &&
    (instance.placement ? instance.placement === 'displaced' : isDisplaced(state.byKey(instance.parent)))
  return [...new Set(state.current().map(({ path }) => path))]
    .flatMap((path) => state.at(path))
    .filter((each) => !isDisplaced(each))
}

/** Where a stack's own instances go when these pairs apply together. */
export function destinationsIn(state: State, pairs: PathPairs): Destinations {
  const byFrom = new Map(pairs)
  return new Map(
    movable(state).flatMap((instance) => {
      const path = instance.movedTo ? undefined : movedPath(byFrom, instance.path)
      return path === undefined ? [] : [[instance, path] as const]
    }),
  )
}

/** The places of the arriving instances, of those that they displace, and of those that get their paths back. */
export function placementsFor(state: State, arriving: Destinations): Placement[] {
  const pathsByKey = new Map([...arriving].map(([{ key }, path]) => [key, path]))
  const taken = new Set(arriving.values())
  const staying = (path: string): Instance[] => state.at(path).filter(({ key }) => !pathsByKey.has(key))
  const composites = new Map(
    [...arriving].flatMap(([{ key, kind }, path]) => (kind === 'composite' ? [[path, key] as const] : [])),
  )
  const parentAt = (path: string): string =>
    composites.get(path) ?? staying(path).findLast(({ kind }) => kind === 'composite')?.key ?? ''
  const vacated = new Set(
    [...pathsByKey.keys()].flatMap((key) => state.byKey(key)?.path ?? []).filter((path) => !taken.has(path)),
  )
  const restored = [...vacated].flatMap(staying).filter(({ placement }) => placement === 'displaced')
  return [
    ...[...taken]
      .flatMap(staying)
      .map(({ key, path, parent }): Placement => ({ key, path, parent, placement: 'displaced' })),
    ...restored.map(({ key, path }): Placement => ({
      key,
      path,
      parent: parentAt(parentPath(path)),
      placement: 'moved',
    })),
    ...[...arriving].map(([{ key, parent, placement }, path]): Placement =>
      pathsByKey.get(parent) === parentPath(path)
        ? { key, path, parent, placement }
        : { key, path, parent: parentAt(parentPath(path)), placement: 'moved' },
    ),
  ]
}

export type MovingStack = Pick<StackContext, 'name' | 'digest' | 'state' | 'catalogue'>

/** What an instance must remember of the place that it is about to leave. */
export function departureFields(stack: MovingStack, instance: Instance): Pick<Instance, 'origin' | 'earlierMarkers'> {
  const { name, state } = stack
  // A marker may have reached the cloud just before a crash kept state from recording it.
  const markers = [...new Set([...(instance.earlierMarkers ?? []), markerOf(stack, instance)])]
  return {
    origin: instance.origin ?? { stack: name, stackName: state.record.stackName ?? name, name: nameOf(instance.path) },
    earlierMarkers: instance.kind === 'object' ? markers : undefined,
  }
}

/**
 * Puts instances in their places. Doing so again after a crash gives the same result. A move establishes them unless it
 * goes back, since a rollback must still be able to delete what the failed operation made.
 */
export function place(stack: MovingStack, placements: readonly Placement[], establishes: boolean): void {
  const { state } = stack
  const found = placements.flatMap((placement) => {
    const instance = state.byKey(placement.key)
    if (!instance) return []
    return {
      instance,
      placement,
      fields: instance.path === placement.path ? undefined : departureFields(stack, instance),
    }
  })
  for (const {
    instance,
    placement: { path, parent, placement },
    fields,
  } of found) {
    const { path: from, id, createdIn, ownership } = instance
    state.move(instance, path)
    Object.assign(instance, fields, { parent, placement })
    if (!fields) continue
    if (establishes && isReady(instance) && ownership !== 'adopted')
      Object.assign(instance, { createdIn: Math.min(createdIn, state.record.completedSerial) })
    if (!state.isPreview)
      state.addEvent(instance, 'MOVE_COMPLETE', `${id} moved from ${from}`.trim(), instance.kind === 'object')
  }
}

/** Stores the moves within the stack that its record lists. A crash leaves each instance in at least one document. */
export async function finishPlacing(stack: MovingStack): Promise<void> {
  const { state } = stack
  const { placing } = movesOf(state.record)
  if (placing.length === 0) return
  await state.flush()
  place(stack, placing, !goesBack(operationOf(state.record)))
  await state.flush()
  state.dropOldCopies()
  await state.flush()
  const snapshots = state.record.snapshots.map((snapshot) => ({
    ...snapshot,
    parts: snapshot.parts.map((part) => ({ ...part, path: state.byKey(part.key ?? '')?.path ?? part.path })),
  }))
  state.dispatch({ kind: 'moves-set', moves: { placing: [] }, snapshots })
  await state.flush()
}
