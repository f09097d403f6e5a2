import { expect, test } from 'vitest'
import { readState } from '../../../src/engine/state/state.ts'
import { commit, settleAll } from '../../../testbed/engine/split.ts'
import { builtFrom, net, UNSTATED } from '../../../testbed/engine/templates.ts'
import { World } from '../../../testbed/engine/world.ts'

const NAMED = { named: net({ name: { get_param: 'OS::stack_name' } }) }
const naming = (world: World, stackName: string | undefined) => world.set({ policy: { stackName } }).settle()

test('stackName is OS::stack_name, and starts the default physical names', async () => {
  const world = await builtFrom([{ resources: { ...NAMED, plain: net({}) } }], { stackName: 'Web_Prod' })
  expect(world.thing('named').fields.name).toBe('Web_Prod')
  expect(readState(world.documents).at('plain')[0]?.physicalName).toMatch(/^Web_Prod-plain-/)
})

test('a stack with resources refuses another name, and keeps its own when the field is removed', async () => {
  const world = await builtFrom([{ resources: NAMED }], { stackName: 'Web_Prod' })
  const { readiness } = await naming(world, 'Other')
  expect(readiness).toMatchObject({ reason: 'Invalid', message: expect.stringContaining('must stay "Web_Prod"') })
  expect((await naming(world, undefined)).readiness.reason).toBe('Succeeded')
  expect([world.cloud.log, world.thing('named').fields.name]).toEqual([[], 'Web_Prod'])
})

test('a stack that failed halfway keeps its name too', async () => {
  const world = new World({ ...UNSTATED, stackName: 'Web_Prod' })
  const last = { ...net({ name: 'forbidden' }), depends_on: 'named' }
  expect((await world.give({ resources: { ...NAMED, last } }).settle()).readiness.reason).toBe('Failed')
  await naming(world.give({ resources: NAMED }), undefined)
  expect(world.thing('named').fields.name).toBe('Web_Prod')
})

test('the name may be corrected while nothing has been made', async () => {
  const world = new World({ ...UNSTATED, stackName: 'Typo', dryRun: true }).give({ resources: NAMED })
  await world.settle()
  await world.set({ policy: { stackName: 'Web_Prod', dryRun: false } }).settle()
  expect(world.thing('named').fields.name).toBe('Web_Prod')
})

test('a renamed HeatStack may state the old name, and no other', async () => {
  const old = new World({ ...UNSTATED, stackName: 'Web_Prod' }, 1, { name: 'old' })
  await commit(old, NAMED).settle()
  const { ids, cloud } = old
  cloud.log.length = 0
  const renamed = old.neighbour({ name: 'new' }, { ...UNSTATED, stackName: 'Other' })
  await settleAll(commit(renamed, NAMED, [{ stack: 'old' }]), old)
  expect(renamed.view.readiness.message).toContain('must stay "Web_Prod"')
  await settleAll(renamed.set({ policy: { stackName: 'Web_Prod' } }), old)
  expect([renamed.view.readiness.reason, renamed.ids, cloud.log]).toEqual(['Succeeded', ids, []])
})
