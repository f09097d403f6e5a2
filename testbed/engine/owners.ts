import { deepEqual } from 'node:assert/strict'
import type { Thing } from './toy-cloud.ts'
import { nested, net, UNSTATED, volume } from './templates.ts'
import { FAULTS, World } from './world.ts'

const POLICIES = ['Delete', 'Retain', 'Snapshot'] as const

interface Layout {
  diskName: string
  zone: string
  size: number
  storeName: string
  count: number
  last: string
  extra: boolean
}

const FIRST: Layout = { diskName: 'disk', zone: 'a', size: 1, storeName: 'store', count: 1, last: 'fine', extra: false }
const CHOICES: { [K in keyof Layout]: readonly Layout[K][] } = {
  diskName: ['disk', 'renamed'],
  zone: ['a', 'b'],
  size: [1, 2],
  storeName: ['store', 'moved'],
  count: [0, 1, 2],
  last: ['fine', 'other', 'forbidden'],
  extra: [true, false],
}

/**
 * Two stacks in one cluster, and a namesake of the first in another, all in one project. They take turns, since no
 * cloud lets a marker be compared and changed in one step.
 */
class Owners {
  readonly story: string[] = []
  private readonly worlds: World[]
  private readonly layouts = new Map<World, Layout>()
  private readonly policies: Record<'disk' | 'store', string>
  /** The stack that first put each marker on an object. */
  private readonly authors = new Map<string, World>()
  /** Objects that were in a completed revision of the stack that has them, and whether that retains them. */
  private readonly established = new Map<string, { retained: boolean }>()
  private readonly approved = new Set<string>()
  private readonly broken: string[] = []

  constructor(seed: number) {
    const first = new World(UNSTATED, seed)
    this.worlds = [first, first.neighbour({ name: 'other' }, UNSTATED), first.neighbour({ cluster: 'two' }, UNSTATED)]
    this.policies = { disk: first.dice.pick(POLICIES), store: first.dice.pick(['Delete', 'Retain']) }
    first.cloud.watch = (change, thing) => this.judge(change, thing)
  }

  private judge(change: 'create' | 'mark' | 'update' | 'delete', { id, kind, marker }: Thing) {
    const actor = this.worlds[0]!.cloud.caller as World
    if (change === 'create' || change === 'mark') {
      if (!this.authors.has(marker)) this.authors.set(marker, actor)
      if (change === 'mark') this.established.delete(id)
      return
    }
    if (marker === 'stranger' || this.authors.get(marker) !== actor)
      this.broken.push(`${actor.owner} may not ${change} ${id}`)
    const standing = change === 'delete' ? this.established.get(id) : undefined
    if (standing?.retained) this.broken.push(`${id} was to be retained`)
    const { deleting, deletion, policy } = actor.desired
    const typed = deleting && (policy.deletionPolicy === 'Delete' || (!deletion?.trackedBy && !policy.requireApproval))
    if (standing && kind === 'volume' && !typed && !this.approved.has(id)) this.broken.push(`${id} was lost unasked`)
  }

  private give(world: World, layout: Layout) {
    this.layouts.set(world, layout)
    const { diskName, zone, size, storeName, count, last, extra } = layout
    const resources = {
      [diskName]: volume({ zone, size }, { deletion_policy: this.policies.disk }),
      [storeName]: { type: 'store.yaml', deletion_policy: this.policies.store },
      group: { type: 'OS::Heat::ResourceGroup', properties: { count, resource_def: volume() } },
      ...(extra && { extra: volume() }),
      last: net({ name: last }, { depends_on: [diskName, 'group'] }),
    }
    const store = nested({ net: net({ cidr: world.name + world.cluster }), data: volume() })
    this.tell(world, JSON.stringify(layout)).give({ resources }, { files: { 'store.yaml': store } })
  }

  private tell(world: World, what: string) {
    this.story.push(`${world.owner} ${world.view.stackStatus} ${world.view.readiness.reason}: ${what}`)
    return world
  }

  private approve(world: World) {
    const { plan } = world.view
    for (const { physicalId, losesData } of plan?.changes ?? []) if (losesData) this.approved.add(physicalId!)
    if (plan) this.tell(world, 'approve').annotate('approve', plan.id)
  }

  private act(world: World) {
    const { dice, view, cloud } = world
    const layout = this.layouts.get(world)
    if (view.released) {
      if (!view.abandoned) world.documents.clear()
      const takeBack = view.abandoned ? 'abandoned' : 'none'
      return this.give(this.tell(world, 'apply again').recreate(takeBack), layout!)
    }
    if (!layout) return this.give(world, FIRST)
    if (view.plan && (world.desired.deleting || dice.below(2) === 0)) return this.approve(world)
    if (view.readiness.reason === 'StateLost' && dice.below(4) > 0) {
      const choice = dice.pick(['claim', 'claim', 'start-over'] as const)
      return this.tell(world, choice).annotate(choice, world.owner)
    }
    const revise = () => {
      const name = dice.pick(Object.keys(CHOICES) as (keyof Layout)[])
      this.give(world, { ...layout, [name]: dice.pick<unknown>(CHOICES[name]) })
    }
    const adopt = () => {
      const id = dice.pick(cloud.ofKind('volume'))?.id
      this.tell(world, `adopt ${id}`).set({
        policy: { adopt: new Map(id && !layout.extra ? [['extra', id]] : []) },
        input: undefined,
      })
      this.give(world, { ...layout, extra: true })
    }
    const remove = () => {
      const deletion = dice.pick([{}, { trackedBy: 'Argo CD' }, { orphan: true }])
      const policy = { deletionPolicy: dice.pick([undefined, 'Delete', 'Abandon'] as const) }
      this.tell(world, `delete ${JSON.stringify([deletion, policy])}`).set({ deleting: true, deletion, policy })
    }
    const request = (name: 'cancel' | 'rollback' | 'retry' | 'check') => () => this.tell(world, name).annotate(name)
    const policy = (change: object) => () => this.tell(world, JSON.stringify(change)).set({ policy: change })
    if (world.desired.deleting) return undefined
    return dice.pick<() => unknown>([
      ...Array.from({ length: 4 }, () => revise),
      adopt,
      adopt,
      remove,
      ...(['cancel', 'rollback', 'retry', 'check'] as const).map(request),
      policy({ rollbackOnFailure: dice.below(2) === 0 }),
      policy({ requireApproval: dice.pick([undefined, 'DataLoss', 'Destructive']) }),
      policy({ adopt: new Map() }),
    ])()
  }

  private async rest(world: World) {
    await world.until(
      ({ readiness, released, stackStatus }) =>
        released || readiness.kind !== 'working' || stackStatus === 'DELETE_FAILED',
    )
    await world.pass(45_000)
    const { readiness, resources } = world.view
    for (const { path, physicalId = '' } of readiness.kind === 'done' ? resources : []) {
      const [root = ''] = path.split('/')
      const policy = CHOICES.diskName.includes(root)
        ? this.policies.disk
        : CHOICES.storeName.includes(root) && this.policies.store
      const own = this.authors.get(world.cloud.things.get(physicalId)?.marker ?? '') === world
      if (own) this.established.set(physicalId, { retained: policy === 'Retain' })
    }
    deepEqual(this.broken, [])
  }

  async play() {
    const { dice, cloud } = this.worlds[0]!
    const rate = dice.pick([Infinity, 40, 15])
    for (let turns = 6 + dice.below(14); turns > 0; turns--) {
      const world = dice.pick(this.worlds)
      world.fault = () => (rate !== Infinity && dice.below(rate) === 0 ? dice.pick(FAULTS) : undefined)
      this.act(world)
      await world.pass(dice.pick([60, 300, 2500]))
      if (dice.below(2) === 0) this.act(world)
      await this.rest(world)
      world.fault = () => undefined
      await this.rest(world)
    }
    for (const world of this.worlds.filter((each) => this.layouts.has(each))) {
      if (world.view.abandoned) world.recreate()
      this.tell(world, 'destroy').set({ deleting: true, deletion: {}, policy: { deletionPolicy: 'Delete' } })
      await world.until(({ released }) => released)
      if (world.view.abandoned) throw new Error('it was abandoned')
    }
    const announced = new Set(this.worlds.flatMap(({ left }) => [...left]))
    deepEqual([this.broken, [...cloud.things.keys()].filter((id) => !announced.has(id))], [[], []])
  }
}

/** Plays one sequence. Gives what went wrong and how it came about, if anything did. */
export async function playOwners(seed: number): Promise<string | undefined> {
  const owners = new Owners(seed)
  return owners.play().then(
    () => undefined,
    (error) => [`seed ${seed}: ${error.message}`, ...owners.story].join('\n    '),
  )
}
