import { afterEach, expect, test, vi } from 'vitest'
import { UnchangedSubtrees } from '../../../../src/engine/graph/unchanged-subtrees.ts'
import { SEEDS } from '../../../../testbed/engine/seeds.ts'
import { type Site, site } from '../../../../testbed/engine/site.ts'
import { Dice } from '../../../../testbed/engine/virtual-clock.ts'
import { World } from '../../../../testbed/engine/world.ts'

afterEach(() => void vi.restoreAllMocks())

const BESIDE: Site[] = [{ salt: 'x' }, { salt: '' }, { last: 'other' }, { last: 'fine' }, { last: 'forbidden' }]
const AROUND: Site[] = [{ label: 'two' }, { netZone: 'b', cidr: '10.1' }, { image: 'debian' }, { portName: 'renamed' }]
const WITHIN: Site[] = [{ count: 1 }, { count: 2 }, { flavor: 'large' }, { flavor: 'small' }, { rolling: true }]
const MEMBERS = ['workers', 'workers/0', 'workers/0/server']

/** What each step of a seeded sequence leaves of each resource, and how many nested stacks were skipped. */
async function play(seed: number, skips: boolean) {
  vi.restoreAllMocks()
  vi.spyOn(UnchangedSubtrees.prototype, 'isWorthSkipping').mockReturnValue(skips)
  const consider = vi.spyOn(UnchangedSubtrees.prototype, 'consider')
  const [dice, world] = [new Dice(seed), new World({}, seed)]
  let current: Site = {}
  let turn = 0
  const revise = (change: Site) => world.give(...site((current = { ...current, ...change, size: ++turn })))
  const rare = [
    () => revise(dice.pick(AROUND)),
    () => revise(dice.pick(WITHIN)),
    () => world.annotate('mark-unhealthy', `${dice.pick(MEMBERS)}@${++turn}`),
    () => world.annotate('rollback'),
    () => world.set({ policy: { rollbackOnFailure: dice.below(2) === 0 } }),
    () => world.set({ policy: { requireApproval: dice.pick(['Never', 'DataLoss'] as const) } }),
    () => world.crash(),
  ]
  const steps = []
  for (let step = 0; step < 10; step++) {
    const before = world.desired.generation > 0 ? world.ids : {}
    if (step < 3) revise({})
    else if (dice.below(2) === 0) revise(dice.pick(BESIDE))
    else dice.pick(rare)()
    const { readiness, resources, plan } = await world.settle()
    const rows = resources.map(({ path, status, physicalId }) => {
      const { flavor, image, zone, size } = world.thing(path)?.fields ?? {}
      return `${path} ${status} ${physicalId === before[path] ? 'kept' : 'new'} ${[flavor, image, zone, size].join()}`
    })
    const changes = plan?.changes.map(({ path, action }) => `${action} ${path}`)
    steps.push({ reason: readiness.reason, rows: rows.toSorted(), changes, objects: world.cloud.things.size })
  }
  await world.set({ deleting: true, policy: { requireApproval: 'Never' } }).until(({ released }) => released)
  expect(world.cloud.things.size).toBe(0)
  return { steps, skipped: consider.mock.results.filter(({ value }) => value.kind === 'skip').length }
}

test.each(SEEDS.slice(0, Math.ceil(SEEDS.length / 4)))(
  'skipping unchanged nested stacks changes no result: seed %i',
  async (seed) => {
    const [walking, skipping] = [await play(seed, false), await play(seed, true)]
    expect(skipping.steps).toEqual(walking.steps)
    expect([walking.skipped, skipping.skipped > 0]).toEqual([0, true])
  },
)
