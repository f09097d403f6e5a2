import { expect, test } from 'vitest'
import { inOrder } from '../../../src/engine/graph/instance-order.ts'
import { placeholder } from '../../../src/engine/machine/instance.ts'
import { joinKeys } from '../../../src/engine/machine/requirements.ts'
import { readState } from '../../../src/engine/state/state.ts'
import { Harness } from '../../../testbed/engine/engine.ts'
import { builtFrom, net } from '../../../testbed/engine/templates.ts'

const named = (count: number, resource: object) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`r${index}`, resource]))
const group = (count: number, member: object, dependsOn: string[]) => ({
  type: 'OS::Heat::ResourceGroup',
  properties: { count, resource_def: member },
  depends_on: dependsOn,
})

test('the state of a group and the resources that it depends on grows in step with their number', async () => {
  const size = async (count: number) => {
    const value = { type: 'OS::Heat::Value', properties: { value: 1 } }
    const values = named(count, value)
    const harness = new Harness()
    await harness.apply({ resources: { ...values, group: group(count, value, Object.keys(values)) } })
    expect(harness.view.readiness.reason).toBe('Succeeded')
    await harness.stop()
    return [...harness.store.documents].reduce(
      (sum, [key, text]) => sum + (/^(path|text)/.test(key) ? text.length : 0),
      0,
    )
  }
  expect((await size(400)) / (await size(40))).toBeLessThan(11)
})

const kindsOf = (log: string[]) =>
  log.filter((line) => line.startsWith('delete')).map((line) => /^delete (\w+)/.exec(line)![1])
const SERVER = { type: 'Toy::server', properties: { boot: 0 } }

// Thirty keys make a text that is long enough to be stored apart.
test.each([2, 30])('members are deleted before the %i resources that their group depends on', async (count) => {
  const nets = named(count, net())
  const inner = { type: 'OS::Heat::ResourceGroup', properties: { count: 2, resource_def: SERVER } }
  const world = await builtFrom([{ resources: { ...nets, group: group(2, inner, Object.keys(nets)) } }])
  world.crash()
  await world.give({ resources: { group: group(1, inner, []) } }).settle()
  expect(kindsOf(world.cloud.log)).toEqual([...Array(2).fill('server'), ...Array(count).fill('net')])

  await world.give({ resources: { ...nets, group: group(1, inner, Object.keys(nets)) } }).settle()
  world.cloud.log.length = 0
  world.crash()
  await world.set({ deleting: true }).until(({ released }) => released)
  expect(kindsOf(world.cloud.log)).toEqual([...Array(2).fill('server'), ...Array(count).fill('net')])
})

test('members that are dropped go by the dependencies that they had, when two groups swap theirs', async () => {
  const groups = (count: number, first: string[], second: string[]) => ({
    resources: { other: net(), nets: group(count, net(), first), servers: group(count, SERVER, second) },
  })
  const world = await builtFrom([groups(2, [], ['nets', 'other'])])
  await world.give(groups(0, ['servers', 'other'], [])).settle()
  expect(kindsOf(world.cloud.log)).toEqual(['server', 'server', 'net', 'net'])
})

test('a link in a nested stack goes just after the server that takes it along, unless another link rules that out', async () => {
  const made = (key: string, requires: string[] = []) =>
    Object.assign(placeholder({ key, path: key, type: 'any' }), { requires })
  const inherited = [joinKeys(['server-1', 'server-2'])]
  const [one, two, link, other] = [
    made('server-1'),
    made('server-2'),
    made('link-1', inherited),
    made('link-2', inherited),
  ]
  const order = async (...deleters: [typeof link, typeof one][]) => {
    const keys: string[] = []
    const instances = [one, two, ...deleters.map(([each]) => each)]
    await inOrder(
      readState(new Map()),
      instances,
      'users first',
      async ({ key }) => keys.push(key) > 0,
      new Map(deleters),
    )
    return keys
  }
  expect(await order([link, one])).toEqual(['server-1', 'link-1', 'server-2'])
  expect((await order([link, one], [other, two])).slice(0, 2).toSorted()).toEqual(['link-1', 'link-2'])
})
