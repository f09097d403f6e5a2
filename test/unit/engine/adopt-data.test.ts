import { expect, onTestFinished, test } from 'vitest'
import { parseAdoptData } from '../../../src/sources/adopt-data.ts'
import type { Policy } from '../../../src/engine/model/desired-state.ts'
import { Secret } from '../../../src/hot/value/value.ts'
import { Harness, inputOf } from '../../../testbed/engine/engine.ts'

const ID = '0b5cf2f4-8b1e-4a57-9d55-3f1d1f6f0c11'
const RANDOM = { type: 'OS::Heat::RandomString' }
const PASSWORD = 'password: {secrets: {value: 0123}}'
const password = (salt = '') => ({
  resources: { password: { ...RANDOM, properties: { salt } } },
  outputs: { value: { value: { get_resource: 'password' } } },
})

async function adopting(values: string, template: object, policy: Partial<Policy> = {}) {
  const stack = new Harness({ policy })
  onTestFinished(() => stack.stop())
  stack.set({ input: inputOf(template), adoptData: parseAdoptData(values) })
  await stack.settled()
  return stack
}

test('an adopted value is a secret, and lasts until its resource is replaced', async () => {
  const stack = await adopting(PASSWORD, password())
  expect(stack.view.outputs!.get('value')).toEqual(new Secret('0123'))
  await stack.apply(password('new'))
  expect(stack.outputs.value).toHaveLength(32)
})

test('a value is used once, so a resource that comes back gets a new one', async () => {
  const stack = await adopting(PASSWORD, password())
  await stack.apply({})
  await stack.apply(password())
  expect(stack.outputs.value).toHaveLength(32)
})

test('a value outlives the rollback of a failed adoption', async () => {
  const broken = { type: 'OS::Heat::TestResource', depends_on: 'password', properties: { fail: true } }
  const stack = await adopting(
    PASSWORD,
    { resources: { ...password().resources, broken } },
    { rollbackOnFailure: true },
  )
  expect(stack.view.stackStatus).toBe('ROLLBACK_COMPLETE')
  await stack.apply(password())
  expect(stack.outputs.value).toBe('0123')
})

test('a plan shows the resource as adopted', async () => {
  const { view } = await adopting(PASSWORD, password(), { dryRun: true })
  expect(view.plan!.changes).toMatchObject([{ path: 'password', action: 'Adopt' }])
})

test('a misspelt path makes nothing', async () => {
  const { view } = await adopting('pasword: {secrets: {value: x}}', password())
  expect([view.failure?.message, view.resources]).toEqual([expect.stringContaining('Did you mean "password"'), []])
})

test('groups keep their members, and stacks their ids', async () => {
  const template = (count: number, max: number) => ({
    resources: {
      group: { type: 'OS::Heat::ResourceGroup', properties: { count, resource_def: RANDOM } },
      pool: {
        type: 'OS::Heat::AutoScalingGroup',
        properties: { min_size: 1, max_size: max, desired_capacity: 1, resource: RANDOM },
      },
    },
    outputs: { id: { value: { get_param: 'OS::stack_id' } } },
  })
  const other = ID.replace('0b', '1c')
  const stack = await adopting(
    `{'': {id: ${ID}}, group: {id: ${other}, removed: [0]}, pool: {members: [old, new]}}`,
    template(1, 3),
  )
  expect(Object.keys(stack.ids).toSorted()).toEqual(['group', 'group/1', 'pool', 'pool/new', 'pool/old'])
  expect([stack.outputs.id, stack.ids.group]).toEqual([ID, other])
  stack.set({ adoptData: undefined })
  await stack.apply(template(2, 1))
  expect(Object.keys(stack.ids).toSorted()).toEqual(['group', 'group/1', 'group/2', 'pool', 'pool/new'])
})

test.for([
  ['password: {secrets: {value: "hunter2}', 'not valid YAML at line'],
  ['[hunter2]', 'a map by resource path'],
  ['password: {value: hunter2}', '"password": Unrecognized key: "value"'],
  ['pool: {members: [a, a]}', '"pool".members: a name is listed twice'],
])('faulty values are refused without being quoted: %s', ([text, message]) => {
  expect(() => parseAdoptData(text!)).toThrow(message)
  expect(() => parseAdoptData(text!)).not.toThrow('hunter2')
})
