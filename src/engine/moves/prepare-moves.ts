import type { StackDefinition } from '../../hot/core/definition.ts'
import { didYouMean } from '../../hot/core/suggest.ts'
import { leadsToObjects } from '../context/connect.ts'
import { isInService } from '../context/data-loss.ts'
import { createJobContext, type JobContext } from '../context/job-context.ts'
import { staysOnRollback } from '../context/reservations.ts'
import type { JobBlock } from '../machine/action.ts'
import { isReady } from '../machine/instance-phase.ts'
import { movesOf, type Transfer } from '../machine/move-records.ts'
import { appliesInput, goesBack, type OperationSpec } from '../machine/operation.ts'
import type { Policy } from '../model/desired-state.ts'
import { Failure, isTransient } from '../model/failure.ts'
import { formatMoveEntry, type MoveEntry } from '../model/moves.ts'
import { isWithin } from '../model/path.ts'
import type { PlannedChange } from '../model/stack-status.ts'
import type { State } from '../state/state.ts'
import { readOtherStack, relatedStacks } from './other-stacks.ts'
import { type Destinations, type MovingStack, place, placementsFor } from './placement.ts'
import { type Crossing, invalidMove, MoveResolver, type Moves, renamedStack, unusedEntries } from './resolve-moves.ts'
import { templatePaths, type TemplatePaths } from './template-paths.ts'
import { copyInstances, itemsOf, otherEndOf, send } from './transfer.ts'

/** An operation's moves, ready to be planned and then begun. */
export interface PreparedMoves {
  /** For the checks and the plan: its state has the instances where they will be. */
  readonly context: JobContext
  /** Set if the operation must wait for another stack. */
  readonly block?: JobBlock
  /** The stacks that it takes resources from, and that are not abandoned. */
  readonly liveGivers: readonly string[]
  /** What its template has again of what it gave away. Each moves back once the stack that has it drops it. */
  readonly borrowed: readonly PlannedChange[]
  /** It would delete resources that came from a stack which is still there, and which a revert may give them back to. */
  readonly dropsTaken: boolean
  /** Call just before the operation starts, with nothing awaited in between. */
  readonly begin: () => void
}

/** `compile` gives the revision that the operation goes to, or undefined for none. Throws Failure. */
export async function prepareMoves(
  context: JobContext,
  spec: OperationSpec,
  { moved: entries, stackName }: Pick<Policy, 'moved' | 'stackName'>,
  compile: () => StackDefinition | undefined,
): Promise<PreparedMoves> {
  const { applied } = movesOf(context.state.record)
  const unused = appliesInput(spec) ? unusedEntries(applied, entries) : []
  const mayMove = appliesInput(spec) || goesBack(spec) || spec.kind === 'delete'
  const others = mayMove ? await readOthers(context, unused) : new Map<string, MovingStack>()
  if (spec.kind === 'create') takeIdentity(context, others, entries, stackName)
  if (!mayMove || unused.length + applied.length + others.size === 0)
    return { context, liveGivers: [], borrowed: [], dropsTaken: false, begin() {} }

  const stack = compile()
  await context.reservations.refresh()
  const moves = new MoveResolver(context, spec, await templatePaths(context, stack), others).resolve(entries)
  if (appliesInput(spec)) checkDestinations(context.state, moves)
  for (const crossing of moves.incoming) await checkCloud(context, crossing)
  const preview = previewOf(context, spec, moves)
  if (appliesInput(spec) && preview.plannedMoves?.length)
    checkTargets(context.state, moves, await templatePaths(preview, stack))
  const awaited = moves.mayWantBack.find((name) => context.otherStacks?.statusOf(name) === 'busy')
  const message = `Waiting for HeatStack "${awaited}", whose change may take back resources that this stack would delete`
  const block: JobBlock = {
    readiness: { kind: 'working', reason: 'DependencyNotReady', message },
    retry: [1000, 10_000],
  }
  const liveGivers = moves.incoming.flatMap(({ stack: { name, state } }) =>
    state.record.phase.kind === 'abandoned' ? [] : name,
  )
  return {
    context: preview,
    liveGivers,
    borrowed: moves.borrowed.flatMap(({ stack: { name }, destinations }) =>
      changesOf(destinations, { fromStack: name }),
    ),
    dropsTaken: moves.mayWantBack.length > 0,
    block: awaited === undefined ? undefined : block,
    begin: () => begin(context, moves),
  }
}

/** A stack that an unused entry names must be read. Of the others, one that cannot be is left out. */
async function readOthers(context: JobContext, unused: readonly MoveEntry[]): Promise<Map<string, MovingStack>> {
  const givers = new Set(unused.flatMap(({ stack }) => stack ?? []))
  const others = new Map<string, MovingStack>()
  for (const name of new Set([...givers, ...relatedStacks(context)])) {
    try {
      others.set(name, await readOtherStack(context, name))
    } catch (error) {
      if (givers.has(name) || isTransient(error)) throw error
    }
  }
  return others
}

/** Templates put `OS::stack_name` and `OS::stack_id` into properties, so a renamed HeatStack keeps both. */
function takeIdentity(
  { state, random }: JobContext,
  others: ReadonlyMap<string, MovingStack>,
  entries: readonly MoveEntry[],
  wantedName: string | undefined,
): void {
  const giver = others.get(renamedStack(state.record, entries) ?? '')
  if (giver?.state.all().some(({ movedTo }) => !movedTo)) {
    const { stackId, stackName = giver.name } = giver.state.record
    if ((wantedName ?? stackName) !== stackName)
      throw new Failure('Template', `spec.stackName must stay "${stackName}", as it is for HeatStack ${giver.name}`)
    if (stackId !== state.record.stackId || stackName !== state.record.stackName)
      state.dispatch({ kind: 'identity-set', stackId, stackName })
  } else if (state.record.stackName !== wantedName)
    state.dispatch({ kind: 'identity-set', stackId: random.uuid(), stackName: wantedName })
}

/** Two resources cannot have one path. Only what a failed attempt has left there makes way. */
function checkDestinations(state: State, { within, incoming, outgoing }: Moves): void {
  const sources = new Map<string, string>()
  const leaving = new Set(
    [within, ...outgoing.map(({ destinations }) => destinations)].flatMap((each) => [...each.keys()]),
  )
  for (const { stack, destinations } of [{ stack: undefined, destinations: within }, ...incoming]) {
    for (const [{ path: from, key }, to] of destinations) {
      const source = stack ? `"${from}" of HeatStack ${stack.name}` : `"${from}"`
      const rival = sources.get(to) ?? source
      if (rival !== source) throw invalidMove(`both ${rival} and ${source} would move to "${to}"`)
      sources.set(to, source)
      const holder = state
        .at(to)
        .find(
          (each) =>
            each.key !== key &&
            !leaving.has(each) &&
            !each.movedTo &&
            each.placement !== 'displaced' &&
            isInService(state, each),
        )
      // A resource may take the place of the nested stack that it leaves.
      if (holder && (stack || !isWithin(from, to)))
        throw invalidMove(`${source} would move to "${to}", but the stack already has a resource there`)
    }
  }
}

/** A misspelt `to` would otherwise delete the resource that it was meant to keep. */
function checkTargets({ record }: State, { applied }: Moves, paths: TemplatePaths): void {
  for (const { entry, pairs, serial } of applied) {
    const [, to] = pairs[0] ?? []
    if (entry?.to === undefined || to === undefined || serial <= record.serial || !paths.lacks(to)) continue
    throw invalidMove(
      `${formatMoveEntry(entry)} leads to "${to}", but the template has no resource there.${didYouMean(to, paths.all)}`,
    )
  }
}

async function checkCloud(context: JobContext, { stack: { name, state } }: Crossing): Promise<void> {
  const { connection, signals } = context
  // A dry run that cannot reach the cloud does not know which one it is.
  if (connection?.identity.projectId === '') return
  if (await leadsToObjects({ ...context, state }, connection, signals)) return
  const { projectId, region, authURL } = state.record.cloud ?? {}
  throw invalidMove(
    `a move needs the same cloud, project and region, and HeatStack ${name} is in project ${projectId} in region ${region} of ${authURL}`,
  )
}

function changesOf(
  destinations: Destinations,
  more: Pick<PlannedChange, 'fromStack' | 'toStack'> = {},
): PlannedChange[] {
  const leaves = [...destinations].filter(([instance]) => instance.kind !== 'composite' && isReady(instance))
  const byPath = new Map(leaves.map(([instance, path]) => [path, instance]))
  return [...byPath].map(([path, { path: from, declaredType: type, kind, id }]) => ({
    path,
    type,
    action: 'Move',
    from,
    ...more,
    physicalId: kind === 'object' ? id : undefined,
  }))
}

function previewOf(
  context: JobContext,
  spec: OperationSpec,
  { applied, within, incoming, outgoing, borrowed }: Moves,
): JobContext {
  const state = context.state.preview()
  const preview = { ...context, state }
  place(preview, placementsFor(context.state, within), !goesBack(spec))
  for (const { destinations } of outgoing)
    for (const copy of destinations.keys().flatMap(({ key }) => [state.byKey(key) ?? []].flat())) state.remove(copy)
  for (const { stack, destinations } of incoming) copyInstances(preview, stack, destinations)
  for (const { stack, destinations } of borrowed) copyInstances(preview, stack, destinations, true)
  for (const instance of state.all())
    instance.unused = staysOnRollback({ ...state.record, moves: { ...movesOf(state.record), applied } }, spec, instance)
  const plannedMoves = [
    ...changesOf(within),
    ...incoming.flatMap(({ stack, destinations }) => changesOf(destinations, { fromStack: stack.name })),
    ...outgoing.flatMap(({ stack, destinations }) => changesOf(destinations, { toStack: stack.name })),
  ]
  return { ...createJobContext(preview, context.connection, context.signals), plannedMoves }
}

/** Records the moves. The stack carries them out before it runs the operation. */
function begin(context: JobContext, { applied, within, incoming, outgoing, borrowed }: Moves): void {
  const { state, random, clock } = context
  const transferOf = ({ stack, destinations, withSnapshots }: Crossing): Transfer => ({
    id: random.uuid(),
    other: otherEndOf(stack.name, stack.state.record),
    items: itemsOf(destinations),
    withSnapshots,
  })
  for (const { stack, destinations } of borrowed) copyInstances(context, stack, destinations, true)
  const requests = incoming.map((crossing) => ({ ...transferOf(crossing), since: clock.now() }))
  const moves = {
    applied,
    placing: placementsFor(state, within),
    incoming: [...movesOf(state.record).incoming, ...requests],
  }
  // Snapshots of state format 1 name their sources only by path.
  const snapshots = state.record.snapshots.map((snapshot) => ({
    ...snapshot,
    parts: snapshot.parts.map((part) => ({
      ...part,
      key: (state.byKey(part.key ?? '') ?? state.at(part.path).at(-1))?.key,
    })),
  }))
  state.dispatch({ kind: 'moves-set', moves, snapshots })
  for (const crossing of outgoing) {
    for (const instance of crossing.destinations.keys()) state.amend(instance, { unused: true })
    send(state, transferOf(crossing))
  }
}
