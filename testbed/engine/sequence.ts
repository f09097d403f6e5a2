import { deepEqual } from 'node:assert/strict'
import type { StackView } from '../../src/engine/model/stack-status.ts'
import { type Site, site } from './site.ts'
import { FAULTS, World } from './world.ts'

const CHOICES: { [K in keyof Site]-?: readonly Site[K][] } = {
  netZone: ['a', 'b'],
  cidr: ['10.0', '10.1'],
  ip: ['.5', '.6'],
  portName: ['port', 'renamed'],
  flavor: ['small', 'large', 'impossible'],
  image: ['cirros', 'debian', 'absent'],
  label: ['one', 'two', 'forbidden'],
  size: [1, 2, 3],
  diskZone: ['a', 'b'],
  count: [0, 1, 2],
  rolling: [true, false],
  last: ['fine', 'other', 'forbidden'],
  salt: ['', 'x'],
}
const PATHS = ['server', 'port', 'disk', 'link', 'workers', 'workers/0', 'workers/0/server', 'password']

/** A user and a world that misbehave at random, and what the user is entitled to meanwhile. */
class Sequence {
  readonly story: string[] = []
  private readonly world: World
  private site: Site = {}
  private turn = 0
  /** The disk, for as long as nothing that may destroy it has been asked for. */
  private precious: string | undefined
  private risked = false

  constructor(seed: number) {
    this.world = new World({}, seed)
  }

  private tell(what: string) {
    this.story.push(`${this.world.clock.now() % 1e8} ${this.world.view.stackStatus}: ${what}`)
    return this.world
  }

  private revise() {
    const { dice } = this.world
    const next: Site = dice.below(4) === 0 ? { size: this.site.size } : { ...this.site }
    for (let changes = dice.below(3); changes >= 0; changes--) {
      const name = dice.pick(Object.keys(CHOICES) as (keyof Site)[])
      Object.assign(next, { [name]: dice.pick<unknown>(CHOICES[name]) })
    }
    if (next.diskZone === 'b') this.risked = true
    this.site = next
    this.tell(JSON.stringify(next)).give(...site(next))
  }

  private act() {
    const { dice, view } = this.world
    const annotate = (name: Parameters<World['annotate']>[0], value = '') =>
      this.tell(`${name} ${value}`).annotate(name, `${value}@${++this.turn}`)
    const policy = (change: object) => this.tell(JSON.stringify(change)).set({ policy: change })
    const acts = [
      ...Array.from({ length: 7 }, () => () => this.revise()),
      () => annotate('cancel'),
      () => annotate('rollback'),
      () => annotate('rollback'),
      () => annotate('retry'),
      () => annotate('check'),
      () => annotate('mark-unhealthy', dice.pick(PATHS)),
      () => annotate('mark-healthy', dice.pick(PATHS)),
      () => annotate(dice.pick(['snapshot', 'snapshot', 'restore', 'delete-snapshot'] as const), 's'),
      () => view.plan && this.tell('approve').annotate('approve', view.plan.id),
      () => policy({ rollbackOnFailure: dice.below(3) > 0 }),
      () => policy({ requireApproval: dice.pick(['Never', 'DataLoss', 'Destructive', 'Always']) }),
      () => policy({ [dice.pick(['paused', 'dryRun'])]: dice.below(3) === 0 }),
      () => policy({ powerState: dice.pick(['Running', 'Suspended']) }),
      () =>
        policy({ retryIntervalMillis: dice.pick([undefined, 20_000]), timeoutMillis: dice.pick([3000, 3_600_000]) }),
      () => policy({ drift: { mode: dice.pick(['Detect', 'Correct']), intervalMillis: 15_000 } }),
      () => this.tell('crash').crash(),
      () => {
        const thing = this.world.thing('net')
        if (thing) this.tell('rename the network').cloud.things.get(thing.id)!.fields.name = 'tampered'
      },
    ]
    if (view.plan && dice.below(2) === 0) this.tell('approve').annotate('approve', view.plan.id)
    else dice.pick(acts)()
    if (this.story.at(-1)?.includes('mark-unhealthy disk')) this.risked = true
  }

  private check = ({ readiness }: StackView) => {
    const { world } = this
    if (readiness.kind === 'done') this.precious ??= world.ids.disk
    if (this.precious && !this.risked && !world.cloud.things.has(this.precious)) throw new Error('the disk was lost')
  }

  private finish(done: (view: StackView) => unknown) {
    return this.world.until((view) => (this.check(view), done(view)))
  }

  async play() {
    const { world } = this
    const { dice } = world
    const rate = dice.pick([Infinity, 40, 12])
    world.fault = () => (rate !== Infinity && dice.below(rate) === 0 ? dice.pick(FAULTS) : undefined)
    this.tell('create').give(...site())
    for (let steps = 3 + dice.below(10); steps > 0; steps--) {
      await world.pass(dice.pick([0, 60, 300, 2500, 8000, 8000, 40_000]), this.check)
      this.act()
    }
    if (dice.below(3) > 0) await this.recover()
    this.risked = true
    this.tell('delete').set({ deleting: true, policy: { paused: false, dryRun: false, timeoutMillis: 3_600_000 } })
    await this.finish((view) => view.released)
    await world.pass(60_000)
    deepEqual([...world.cloud.things.keys(), ...world.cloud.snapshots.keys()], [])
  }

  /** A new revision can leave any state. A new range keeps it clear of what earlier failures still hold. */
  private async recover() {
    const { world } = this
    world.fault = () => undefined
    await world.pass(15_000, this.check)
    const policy = {
      paused: false,
      dryRun: false,
      requireApproval: 'Never',
      timeoutMillis: 3_600_000,
      powerState: 'Running',
    } as const
    this.tell('recover').set({ policy: { ...policy, retryIntervalMillis: undefined } })
    world.give(...site({ cidr: '10.9', size: 4, label: 'last', count: 2 }))
    const view = await this.finish(({ readiness, plan }) => {
      if (plan && world.desired.requests.get('approve') !== plan.id) world.annotate('approve', plan.id)
      // A restore that was still queued goes after the new revision.
      if (readiness.message.startsWith('The snapshot is restored') && readiness.kind === 'stalled')
        return void world.annotate('retry')
      return readiness.kind === 'done' || readiness.kind === 'stalled'
    })
    deepEqual(view.readiness.reason, 'Succeeded', view.readiness.message)
    await world.pass(60_000, this.check)
    await world.settle()
    deepEqual(world.mismatches(), [])
    deepEqual(
      world.view.resources.filter(({ status }) => !status.endsWith('_COMPLETE')),
      [],
    )
    deepEqual((await world.annotate('check').settle()).drift, [])
  }
}

/** Plays one sequence. Gives what went wrong and how it came about, if anything did. */
export async function playSequence(seed: number): Promise<string | undefined> {
  const sequence = new Sequence(seed)
  return sequence.play().then(
    () => undefined,
    (error) => [`seed ${seed}: ${error.message}`, ...sequence.story].join('\n    '),
  )
}
