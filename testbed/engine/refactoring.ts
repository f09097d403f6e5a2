import { deepEqual } from 'node:assert/strict'
import { isSameEntry, type MoveEntry } from '../../src/engine/model/moves.ts'
import { checkOneOwner, checkOwners, commit, settleAll } from './split.ts'
import { nested, net, UNSTATED, volume } from './templates.ts'
import { FAULTS, World } from './world.ts'

const ITEMS = [volume(), volume(), net({ cidr: '10.0' }), { type: 'OS::Heat::RandomString' }]
const PATHS = ['a', 'b', 'c', 'd', 'one/a', 'one/b', 'two/a', 'group/0']

/** Where each item is. */
type Layout = readonly { readonly stack: number; readonly path: string }[]

/** Two stacks whose resources are moved about at random, through failures, rollbacks, reverts and crashes. */
class Refactoring {
  readonly story: string[] = []
  private readonly worlds: World[]
  private layout: Layout = ['a', 'b', 'one/a', 'c'].map((path) => ({ stack: 0, path }))
  private entries: MoveEntry[][] = [[], []]
  private checkedAt = 0
  private ids: string[] = []
  private readonly broken: string[] = []

  constructor(seed: number) {
    const first = new World(UNSTATED, seed, { name: 'left' })
    this.worlds = [first, first.neighbour({ name: 'right' }, UNSTATED)]
    first.cloud.watch = (change, { id }) => {
      if (this.ids.length > 0 && change !== 'mark') this.broken.push(`${change} ${id}`)
    }
  }

  private tell(world: World, what: string) {
    this.story.push(
      `${world.clock.now() % 1e8} ${world.name} ${world.view.stackStatus} ${world.view.readiness.reason}: ${what}`,
    )
    return world
  }

  private give(stack: number, layout: Layout, entries: MoveEntry[], failing = false) {
    const resources: Record<string, object> = {}
    const members: Record<string, Record<string, object>> = {}
    layout.forEach(({ stack: home, path }, item) => {
      const [outer = '', inner] = path.split('/')
      if (home !== stack) return
      if (inner === undefined) resources[outer] = ITEMS[item]!
      else if (outer === 'group')
        resources.group = { type: 'OS::Heat::ResourceGroup', properties: { count: 1, resource_def: ITEMS[item] } }
      else {
        resources[outer] = { type: `${outer}.yaml` }
        members[outer] = { ...members[outer], [inner]: ITEMS[item]! }
      }
    })
    if (failing) resources.last = net({ name: 'forbidden' }, { depends_on: Object.keys(resources) })
    const files = Object.fromEntries(Object.entries(members).map(([name, inner]) => [`${name}.yaml`, nested(inner)]))
    const paths = layout.map((place) => (place.stack === stack ? place.path : '-'))
    commit(
      this.tell(this.worlds[stack]!, `${paths} ${JSON.stringify(entries)} ${failing ? 'failing' : ''}`),
      resources,
      entries,
      files,
    )
  }

  private readonly check = () => {
    deepEqual(this.broken, [])
    const writes = this.worlds.reduce((sum, world) => sum + world.writes, 0)
    if (this.checkedAt !== (this.checkedAt = writes)) checkOneOwner(this.worlds, this.ids)
  }

  private async rest() {
    await this.worlds[0]!.pass(20_000, this.check)
    await settleAll(...this.worlds)
  }

  private async expectAt(layout: Layout) {
    for (const world of this.worlds) world.fault = () => undefined
    await this.rest()
    for (const [stack, world] of this.worlds.entries()) {
      deepEqual(world.view.readiness.reason, 'Succeeded', `${world.name}: ${world.view.readiness.message}`)
      const rows = world.view.resources.filter(({ type }) => /Toy|Random/.test(type))
      const wanted = layout.flatMap((place, item) => (place.stack === stack ? [`${place.path} ${this.ids[item]}`] : []))
      deepEqual(rows.map(({ path, physicalId }) => `${path} ${physicalId}`).toSorted(), wanted.toSorted())
    }
    this.check()
    checkOwners(this.worlds)
    this.layout = layout
  }

  private nextLayout(): Layout {
    const { dice } = this.worlds[0]!
    const next = [...this.layout]
    const [first, second] = [dice.below(next.length), dice.below(next.length)]
    if (dice.below(5) === 0 && next[first]!.stack === next[second]!.stack)
      return next.with(first, next[second]!).with(second, next[first]!)
    const stack = dice.below(2)
    for (const item of new Set([first, second])) {
      const free = PATHS.filter(
        (path) => ![...this.layout, ...next].some((place) => place.stack === stack && place.path === path),
      )
      next[item] = { stack, path: dice.pick(free) }
    }
    return next
  }

  private async round() {
    const { dice } = this.worlds[0]!
    const [before, after, oldEntries] = [this.layout, this.nextLayout(), this.entries]
    const entries = this.worlds.map((_, stack) =>
      after.flatMap(({ stack: home, path: to }, item): MoveEntry[] => {
        const { stack: giver, path: from } = before[item]!
        if (home !== stack || (giver === home && from === to)) return []
        return [giver === home ? { from, to } : { stack: this.worlds[giver]!.name, from, to }]
      }),
    )
    const taker = entries.findIndex(({ length }) => length > 0)
    // An entry applies once, so the same one cannot be used in two commits in a row.
    if (taker < 0 || entries[taker]!.some((entry) => oldEntries[taker]!.some((old) => isSameEntry(old, entry)))) return
    const [world, giver] = [this.worlds[taker]!, 1 - taker]
    const rate = dice.pick([Infinity, 30, 10])
    for (const each of this.worlds)
      each.fault = () => (rate !== Infinity && dice.below(rate) === 0 ? dice.pick(FAULTS) : undefined)
    const pause = () => world.pass(dice.pick([0, 0, 60, 200, 3000]), this.check)
    const failing = dice.below(3) === 0
    const giverFirst = dice.below(3) === 0
    world.set({ policy: { paused: giverFirst, rollbackOnFailure: dice.below(2) === 0 } })
    this.give(taker, after, entries[taker]!, failing)
    await pause()
    this.give(giver, after, [])
    await pause()
    world.set({ policy: { paused: false } })
    this.entries = entries
    if (failing) {
      await pause()
      const request = dice.pick(['cancel', 'rollback', undefined] as const)
      if (request) this.tell(world, request).annotate(request)
      await this.rest()
      this.give(taker, after, entries[taker]!)
    }
    await this.expectAt(after)
    const isSwap = entries[taker]!.some(({ to }) => before.some(({ stack, path }) => stack === taker && path === to))
    if (isSwap || dice.below(3) > 0) return
    this.give(giver, before, [])
    await pause()
    this.give(taker, before, [])
    this.entries = [[], []]
    await this.expectAt(before)
  }

  async play() {
    const { dice, cloud } = this.worlds[0]!
    for (const stack of [0, 1]) this.give(stack, this.layout, [])
    await this.rest()
    this.ids = this.layout.map(({ path }) => this.worlds[0]!.ids[path]!)
    for (let rounds = 2 + dice.below(3); rounds > 0; rounds--) await this.round()
    this.ids = []
    for (const world of this.worlds) world.set({ deleting: true, policy: { deletionPolicy: 'Delete' } })
    await settleAll(...this.worlds)
    deepEqual([...cloud.things.keys()], [])
  }
}

/** Plays one sequence. Gives what went wrong and how it came about, if anything did. */
export async function playRefactoring(seed: number): Promise<string | undefined> {
  const refactoring = new Refactoring(seed)
  return refactoring.play().then(
    () => undefined,
    (error) => [`seed ${seed}: ${error.message}`, ...refactoring.story].join('\n    '),
  )
}
