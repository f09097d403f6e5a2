import { expect, test } from 'vitest'
import { DEFAULT_LIMITS } from '../../src/hot/limits.ts'
import { Harness, MemoryStore } from '../support/engine.ts'

const value = (of: unknown) => ({ type: 'OS::Heat::Value', properties: { value: of } })
const groupOf = (count: number, member: object) => ({
  resources: { group: { type: 'OS::Heat::ResourceGroup', properties: { count, resource_def: member } } },
})
const limits = { ...DEFAULT_LIMITS, stackBytes: 100_000 }

test('a group whose members would be too large together fails before it makes any', async () => {
  const view = await new Harness({ limits }).apply(groupOf(200, value(`%index%${'x'.repeat(1000)}`)))
  expect(view.failure).toMatchObject({ path: 'group', category: 'Template' })
  expect(view.failure?.message).toContain('past the limit of 100000 bytes')
  expect(view.resources.filter(({ path }) => path.startsWith('group/'))).toEqual([])
})

test('large values count wherever they are nested', async () => {
  const member = JSON.stringify({ heat_template_version: '2021-04-16', resources: { one: value('x'.repeat(1000)) } })
  const stack = new Harness({ limits })
  const files = { 'member.yaml': member }
  expect((await stack.apply(groupOf(50, { type: 'member.yaml' }), { files })).failure).toBeUndefined()
  const { failure } = await stack.apply(groupOf(200, { type: 'member.yaml' }), { files })
  expect(failure?.message).toContain('past the limit of 100000 bytes')
})

test('a stack that is deserted at any toll stores no failure, and is finished from its state', async () => {
  const template = groupOf(3, value({ list_join: ['-', ['member', '%index%']] }))
  for (let allowed = 0, finished = false; !finished; allowed += 3) {
    const store = new MemoryStore()
    const deserted = Promise.withResolvers<void>()
    let tolls = 0
    const toll = () => {
      if (++tolls <= allowed) return
      first.stack.desert()
      deserted.resolve()
      throw new Error('too costly')
    }
    const first = new Harness({ store, limits: { ...DEFAULT_LIMITS, toll } })
    await Promise.race([first.apply(template), deserted.promise])
    finished = tolls <= allowed
    await first.stack.stop()
    expect([...store.documents.values()].join()).not.toMatch(/too costly|FAILED/)
    expect(await new Harness({ store }).apply(template)).toMatchObject({ stackStatus: 'CREATE_COMPLETE' })
  }
})
