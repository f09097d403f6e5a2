import { createHash } from 'node:crypto'
import { storeInput } from '../format/revision.ts'
import type { Instance } from '../machine/instance.ts'
import {
  type IncomingTransfer,
  isLeaving,
  movesOf,
  type OtherEnd,
  type OutgoingTransfer,
  type Transfer,
} from '../machine/move-records.ts'
import { isConverged, operationOf, type StackRecord } from '../machine/stack-record.ts'
import { Failure } from '../model/failure.ts'
import { differences } from '../resource/compare-terms.ts'
import type { State } from '../state/state.ts'
import { departureFields, type Destinations, type MovingStack, place, placementsFor } from './placement.ts'

// A move between stacks takes four steps, and each stack writes only its own state:
//   1. The receiver records an incoming transfer. A stack that gives resources back leaves this step out.
//   2. The sender records an outgoing one, and from then on has read-only copies. The receiver now owns the objects.
//   3. The receiver stores the instances, and records that it has.
//   4. The sender drops its transfer and the copies that it does not need, and then the receiver drops its own.
// Every step can be repeated. The steps of an abandoned stack are taken by the other one.

/** A stack's name and stored record. It has no record if it has no state. */
export interface StackAndRecord {
  readonly name: string
  readonly record: StackRecord | undefined
}

export function otherEndOf(name: string, { salt }: StackRecord): OtherEnd {
  return { name, stateId: createHash('sha256').update(salt).digest('hex').slice(0, 16) }
}

/** Whether this is still the state that a move was made with. */
export function isOtherEnd(end: OtherEnd | undefined, { name, record }: StackAndRecord): boolean {
  if (end?.name !== name || !record || record.phase.kind === 'deleted') return false
  return end.stateId === otherEndOf(name, record).stateId
}

type TransferStep =
  | { readonly kind: 'send'; readonly transfer: IncomingTransfer }
  | { readonly kind: 'receive' | 'settle' | 'take-back'; readonly transfer: OutgoingTransfer }
  | { readonly kind: 'close' | 'give-up'; readonly transfer: IncomingTransfer }

/** What a stack has to do next for its transfers with another, as their records tell. */
export function nextTransferStep(self: StackAndRecord, other: StackAndRecord): TransferStep | undefined {
  const [own, theirs] = [movesOf(self.record), movesOf(other.record)]
  const withId = <T extends Transfer>(list: readonly T[], { id }: Transfer): T | undefined =>
    list.find((each) => each.id === id)
  for (const transfer of own.outgoing.filter((each) => each.other.name === other.name)) {
    if (!isOtherEnd(transfer.other, other)) return { kind: 'take-back', transfer }
    if (withId(theirs.incoming, transfer)?.received) return { kind: 'settle', transfer }
  }
  for (const transfer of own.incoming.filter((each) => each.other.name === other.name)) {
    if (transfer.received && !withId(theirs.outgoing, transfer)) return { kind: 'close', transfer }
    if (!isOtherEnd(transfer.other, other)) return { kind: transfer.received ? 'close' : 'give-up', transfer }
  }
  const offered = theirs.outgoing.find((each) => isOtherEnd(each.other, self) && !withId(own.incoming, each)?.received)
  if (offered) return { kind: 'receive', transfer: offered }
  const asked = theirs.incoming.find(
    (each) => isOtherEnd(each.other, self) && !each.received && !withId(own.outgoing, each),
  )
  return asked && { kind: 'send', transfer: asked }
}

/** The instances of outgoing transfers that the stack could still change. */
export function notYetReadOnly(state: State): [Instance, OtherEnd][] {
  return movesOf(state.record).outgoing.flatMap(({ items, other }) =>
    items.flatMap(([key]): [Instance, OtherEnd][] => {
      const instance = state.byKey(key)
      return instance && !instance.movedTo ? [[instance, other]] : []
    }),
  )
}

/** The transfer is durable first, so that no crash leaves a copy of something that no stack owns. */
export async function makeReadOnly(state: State): Promise<void> {
  await state.flush()
  for (const [instance, { name }] of notYetReadOnly(state)) {
    state.touch(
      Object.assign(instance, { movedTo: { stack: name, ownership: instance.ownership }, ownership: 'external' }),
    )
    state.addEvent(
      instance,
      'MOVE_COMPLETE',
      `${instance.id} moved to HeatStack ${name}`.trim(),
      instance.kind === 'object',
    )
  }
  await state.flush()
}

/** Records that instances now belong to another stack. */
export function send(state: State, transfer: Transfer): void {
  const { id, other, items, withSnapshots } = transfer
  const snapshots = withSnapshots && items.length > 0 ? state.record.snapshots : undefined
  const outgoing = [...movesOf(state.record).outgoing, { id, other, items, snapshots }]
  state.dispatch({ kind: 'moves-set', moves: { outgoing }, snapshots: snapshots && [] })
}

/** All that was asked for, with any successors that were made since, or nothing if another stack has taken some of it. */
function itemsToSend(state: State, { items }: Transfer): Transfer['items'] {
  const sent = new Map<string, string>()
  for (const [key, path] of items) {
    const instance = state.byKey(key)
    if (instance?.movedTo) return []
    const successors = instance
      ? state.at(instance.path).filter(({ movedTo, placement }) => !movedTo && placement !== 'displaced')
      : []
    for (const each of successors) sent.set(each.key, path)
  }
  const paths = new Set(sent.values())
  return items.every(([, path]) => paths.has(path)) ? [...sent] : []
}

/** Puts copies of another stack's instances into this one. They are established at once. */
export function copyInstances(
  self: MovingStack,
  source: MovingStack,
  from: Destinations,
  borrowed = false,
): Instance[] {
  const { state } = self
  const arriving: Destinations = new Map()
  for (const [instance, path] of from) {
    const ownership = instance.movedTo?.ownership ?? instance.ownership
    const secrets = source.state.secrets.repeatedIn(instance)
    const copy: Instance = {
      ...instance,
      ...departureFields(source, instance),
      path,
      createdIn: state.record.completedSerial,
      ownership: borrowed ? 'external' : ownership,
      movedTo: borrowed ? { stack: source.name, ownership, borrowed } : undefined,
      secrets: secrets.length > 0 ? secrets : undefined,
      unused: undefined,
      timing: undefined,
      priorSerial: undefined,
      formerPath: undefined,
    }
    state.secrets.noticeIncoming(copy)
    const replaced = [state.byKey(copy.key), ...state.at(path).filter(({ movedTo }) => movedTo)]
    for (const old of new Set(replaced)) if (old) state.remove(old)
    arriving.set(copy, path)
  }
  const placements = placementsFor(state, arriving)
  for (const copy of arriving.keys()) state.promote(copy)
  place(self, placements, true)
  return [...arriving.keys()]
}

/**
 * The stack's template may have dropped what is given back to it, and the other stack may have changed it. Asks for an
 * update if one is needed, and gives the keys of the instances that the stack no longer refers to.
 */
async function prepareForReturn(state: State, returning: Destinations): Promise<Set<string>> {
  const unused = new Set<string>()
  let hasChanged = false
  for (const [instance, path] of returning) {
    const copy = state.at(path).findLast((each) => !each.unused && (each.movedTo ?? each.key === instance.key))
    if (!copy) unused.add(instance.key)
    else if (copy.movedTo) hasChanged ||= differsFromCopy(instance, copy)
  }
  const { record } = state
  if (hasChanged && record.phase.kind === 'idle' && isConverged(record)) {
    state.dispatch({ kind: 'retry-requested' })
    // The copies that tell of the change are about to be overwritten.
    await state.flush()
  }
  return unused
}

function differsFromCopy({ key, dirty, properties }: Instance, copy: Instance): boolean {
  return (
    key !== copy.key ||
    dirty !== undefined ||
    copy.unreverted !== undefined ||
    differences(copy.properties, properties).length > 0
  )
}

async function receive(self: MovingStack, sender: MovingStack, transfer: OutgoingTransfer, now: number): Promise<void> {
  const { state } = self
  const from: Destinations = new Map()
  for (const [key, path] of transfer.items) {
    const instance = sender.state.byKey(key)
    if (!instance)
      throw new Failure('Transport', `the state of HeatStack ${sender.name} changed while it was being read`)
    from.set(instance, path)
  }
  const paths = new Map([...from].map(([{ path }, to]) => [to, path]))
  const isRequested = movesOf(state.record).incoming.some(({ id }) => id === transfer.id)
  const unused = isRequested ? undefined : await prepareForReturn(state, from)
  for (const copy of copyInstances(self, sender, from)) {
    if (unused?.has(copy.key)) state.amend(copy, { unused: true })
    const reason = `${copy.id} moved from ${paths.get(copy.path)} of HeatStack ${sender.name}`
    state.addEvent(copy, 'MOVE_COMPLETE', reason.trim(), copy.kind === 'object')
  }
  const { snapshots = [] } = transfer
  for (const { revision } of snapshots) state.addRevision(revision, storeInput(sender.state.revision(revision)))
  state.dropOldCopies()
  await state.flush()
  const { record } = state
  const { incoming } = movesOf(record)
  const received = {
    id: transfer.id,
    other: otherEndOf(sender.name, sender.state.record),
    items: [],
    since: now,
    received: true,
  }
  state.dispatch({
    kind: 'moves-set',
    moves: { incoming: [...incoming.filter(({ id }) => id !== transfer.id), received] },
    snapshots: [...record.snapshots, ...snapshots],
    // The next operation brings servers that came suspended, or running, to this stack's power state.
    power: from.size === 0 || sender.state.record.power === record.power ? record.power : 'Mixed',
  })
}

function settle(state: State, transfer: OutgoingTransfer): void {
  for (const instance of transfer.items.flatMap(([key]) => state.byKey(key) ?? [])) {
    if (instance.unused || state.record.phase.kind === 'abandoned') state.remove(instance)
  }
  state.dispatch({
    kind: 'moves-set',
    moves: { outgoing: movesOf(state.record).outgoing.filter(({ id }) => id !== transfer.id) },
  })
}

/** The receiver has gone without storing the instances, so they are this stack's again. */
function takeTransferBack(state: State, transfer: OutgoingTransfer): void {
  for (const instance of transfer.items.flatMap(([key]) => state.byKey(key) ?? [])) {
    state.touch(
      Object.assign(instance, { ownership: instance.movedTo?.ownership ?? instance.ownership, movedTo: undefined }),
    )
  }
  const outgoing = movesOf(state.record).outgoing.filter(({ id }) => id !== transfer.id)
  state.dispatch({
    kind: 'moves-set',
    moves: { outgoing },
    snapshots: [...state.record.snapshots, ...(transfer.snapshots ?? [])],
  })
}

function close(state: State, transfer: Transfer): void {
  state.dispatch({
    kind: 'moves-set',
    moves: { incoming: movesOf(state.record).incoming.filter(({ id }) => id !== transfer.id) },
  })
}

/** The entries count as unused again, and the operation stops before it makes new objects in the place of those. */
function failMove(state: State, other: string, time: number): void {
  const { serial } = state.record
  const applied = movesOf(state.record).applied.filter((move) => move.serial !== serial || move.other?.name !== other)
  state.dispatch({ kind: 'moves-set', moves: { applied } })
  if (!operationOf(state.record)) return
  const message = `HeatStack ${other} no longer has what spec.moved takes from it`
  const hint = 'Find out which stack has it now, correct spec.moved, and set the retry annotation.'
  state.dispatch({ kind: 'operation-failed', failure: { category: 'InUse', message, hint }, time })
  state.addEvent('', state.record.status ?? '', message, true)
}

/** Takes one step of a stack's transfers with another, and makes it durable. False if there is none to take. */
export async function stepTransfers(self: MovingStack, other: MovingStack, now: number): Promise<boolean> {
  const { state } = self
  const step = nextTransferStep(
    { name: self.name, record: state.record },
    { name: other.name, record: other.state.record },
  )
  if (!step) return false
  switch (step.kind) {
    case 'send':
      send(state, {
        ...step.transfer,
        other: otherEndOf(other.name, other.state.record),
        items: itemsToSend(state, step.transfer),
      })
      await makeReadOnly(state)
      break
    case 'receive':
      await receive(self, other, step.transfer, now)
      if (step.transfer.items.length === 0) failMove(state, other.name, now)
      break
    case 'settle':
      settle(state, step.transfer)
      break
    case 'take-back':
      takeTransferBack(state, step.transfer)
      break
    case 'give-up':
      failMove(state, other.name, now)
      close(state, step.transfer)
      break
    case 'close':
      close(state, step.transfer)
  }
  await state.flush()
  return true
}

/** The stack's own instances that the other one has copies of and still uses, each with its path there. */
export function usedBy(state: State, ownName: string, other: State): Destinations {
  return new Map(
    other.all().flatMap(({ key, path, movedTo, unused }) => {
      const own = movedTo?.stack === ownName && !unused ? state.byKey(key) : undefined
      return own && !own.movedTo && !isLeaving(state.record, own) ? [[own, path] as const] : []
    }),
  )
}

export function itemsOf(destinations: Destinations): Transfer['items'] {
  return [...destinations].map(([{ key }, path]) => [key, path])
}
