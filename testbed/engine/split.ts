import { deepEqual } from 'node:assert/strict'
import { isLeaving } from '../../src/engine/machine/move-records.ts'
import { parseMarker, pathDigest, stackDigest } from '../../src/engine/model/marker.ts'
import type { MoveEntry } from '../../src/engine/model/moves.ts'
import type { Policy } from '../../src/engine/model/desired-state.ts'
import { readState } from '../../src/engine/state/state.ts'
import { inputOf } from './engine.ts'
import { net, ref, UNSTATED, volume } from './templates.ts'
import { World } from './world.ts'

/** What moves from the stack `base` to the stack `data`, under these names. */
export const storage = (disk = 'disk', password = 'password') => ({
  [password]: { type: 'OS::Heat::RandomString' },
  [disk]: volume({ name: { get_attr: [password, 'value'] } }),
  lan: net({ cidr: '10.1' }),
})
export const STAYING = { net: net({ cidr: '10.0' }), port: { type: 'Toy::port', properties: { net: ref('net') } } }
export const SPLIT: MoveEntry[] = [
  { stack: 'base', from: 'disk', to: 'volume' },
  { stack: 'base', from: 'password', to: 'secret' },
  { stack: 'base', from: 'lan', to: 'lan' },
]

/** A change of the template and of `spec.moved` in one commit. */
export function commit(world: World, resources: object, moved: MoveEntry[] = [], files: Record<string, string> = {}) {
  return world.set({ input: inputOf({ resources }, { files }), policy: { moved } })
}

/** A stack `base` that has everything, and a stack `data` that has not been applied. */
export async function beforeSplit(policy: Partial<Policy> = {}, seed = 1) {
  const base = new World({ ...UNSTATED, ...policy }, seed, { name: 'base' })
  await commit(base, { ...STAYING, ...storage() }).settle()
  base.cloud.log.length = 0
  return { base, data: base.neighbour({ name: 'data' }, { ...UNSTATED, ...policy }), ids: base.ids, cloud: base.cloud }
}

/** Lets the stacks come to rest, also from what they do for each other. */
export async function settleAll(...worlds: World[]) {
  for (let round = 0; round < 2; round++) {
    for (const world of worlds) if (world.desired.generation > 0) await world.settle()
    await worlds[0]!.pass(15_000)
  }
}

/** The names of the stacks that may change an object, as their stored state says. One that is sending it may not. */
function ownersOf(worlds: readonly World[], id: string): string[] {
  return worlds.flatMap(({ name, documents }) => {
    const state = readState(documents)
    return state.withId(id).some((each) => each.ownership !== 'external' && !isLeaving(state.record, each))
      ? [name]
      : []
  })
}

/** Each object has one owner, which lists it, and whose marker it carries. */
export function checkOwners(worlds: readonly World[]) {
  for (const { id, marker } of worlds[0]!.cloud.things.values()) {
    const owners = ownersOf(worlds, id)
    deepEqual(owners.length, 1, `${id} belongs to [${owners}]`)
    const { path } = readState(worlds.find(({ name }) => name === owners[0])!.documents).byId(id)!
    const stack = stackDigest('', '', owners[0]!)
    deepEqual([id, parseMarker(marker).stack, parseMarker(marker).path], [id, stack, pathDigest(stack, path)])
  }
}

/** What must hold at every moment: one stack owns the object, or it is in a transfer and the sender still stores it. */
export function checkOneOwner(worlds: readonly World[], ids: readonly string[]) {
  const states = worlds.map(({ documents }) => readState(documents))
  for (const id of ids) {
    const stored = states.flatMap((state) =>
      state.withId(id).map((each) => ({ ...each, leaving: isLeaving(state.record, each) })),
    )
    const owners = stored.filter(({ ownership, leaving }) => ownership !== 'external' && !leaving).length
    if (owners > 1 || (owners === 0 && !stored.some(({ leaving }) => leaving)))
      throw new Error(`${id} has ${owners} owners`)
  }
}
