import { describe, expect, onTestFinished, test } from 'vitest'
import type { Clock } from '../../../../src/runtime/clock.ts'
import { Failure } from '../../../../src/engine/model/failure.ts'
import { string } from '../../../../src/engine/resource/schema.ts'
import { systemClock } from '../../../../src/runtime/system-clock.ts'
import { objectType } from '../../../../src/resources/common/define.ts'
import { heatService } from '../../../../src/resources/heat/index.ts'
import { Harness } from '../../../../testbed/engine/engine.ts'

const PAUSE = 77

/** A group of machines that a new image replaces. `log` has `+id` for a create, `-id` for a delete, and `pause`. */
function fleet(updatePolicy: object = {}) {
  const log: string[] = []
  const alive = new Set<string>()
  const broken = new Set<string>()
  const hooks = { pause: (_signal: AbortSignal) => Promise.resolve() }
  const machine = objectType({
    name: 'Test::Machine',
    summary: 'A machine.',
    cloudless: true,
    properties: { name: string('Name.').required() },
    attributes: {},
    async create({ properties: { name } }) {
      if (broken.has(name)) throw new Failure('Capacity', 'no room')
      log.push(`+${name}`)
      alive.add(name)
      return name
    },
    async delete({ id }) {
      if (alive.delete(id)) log.push(`-${id}`)
    },
    read: async () => new Map(),
  })
  const clock: Clock = {
    ...systemClock,
    now: () => systemClock.now(),
    sleep(millis, signal) {
      if (millis !== PAUSE * 1000) return systemClock.sleep(millis, signal)
      log.push('pause')
      return hooks.pause(signal)
    },
  }
  const types = new Map([...heatService.types, machine].map((type) => [type.name, type]))
  const stack = new Harness({ clock, catalogue: { types, missing: new Map() } })
  onTestFinished(() => stack.stop())

  function template(image: string, properties: object) {
    const member = { type: 'Test::Machine', properties: { name: `${image}%index%` } }
    const group = {
      type: 'OS::Heat::ResourceGroup',
      update_policy: updatePolicy,
      properties: { resource_def: member, ...properties },
    }
    const read = (name: string) => ({ value: { get_attr: ['g', name] } })
    return { resources: { g: group }, outputs: { refs: read('refs'), removed: read('removed_rsrc_list') } }
  }
  /** What has happened since the last call, a string for each batch. */
  const batches = () =>
    log
      .splice(0)
      .join(' ')
      .split(' pause ')
      .map((batch) => batch.split(' ').toSorted().join(' '))
  async function apply(image: string, properties: object) {
    await stack.apply(template(image, properties))
    return batches()
  }
  return { stack, alive, broken, hooks, apply, batches }
}

const rolling = (policy: object = {}) => ({ rolling_update: { pause_time: PAUSE, ...policy } })

test('batch_create makes members in batches from the lowest index, with a pause between', async () => {
  const { apply } = fleet({ batch_create: { max_batch_size: 2, pause_time: PAUSE } })
  expect(await apply('a', { count: 5 })).toEqual(['+a0 +a1', '+a2 +a3', '+a4'])
  expect(await apply('b', { count: 5 })).toHaveLength(1)
})

describe('a rolling update', () => {
  test('goes from the highest index, and cleans up after each batch', async () => {
    const { apply, stack } = fleet(rolling({ max_batch_size: 2 }))
    expect(await apply('a', { count: 3 })).toEqual(['+a0 +a1 +a2'])
    expect(await apply('b', { count: 3 })).toEqual(['+b1 +b2 -a1 -a2', '+b0 -a0'])
    expect(stack.outputs.refs).toEqual(['b0', 'b1', 'b2'])
  })

  test('adds a temporary member to keep min_in_service, and removes it', async () => {
    const { apply, stack, alive } = fleet(rolling({ min_in_service: 2 }))
    await apply('a', { count: 2 })
    expect(await apply('b', { count: 2 })).toEqual(['+b2', '+b1 -a1', '+b0 -a0 -b2'])
    expect(stack.outputs.refs).toEqual(['b0', 'b1'])
    expect(alive).toEqual(new Set(['b0', 'b1']))
    expect(Object.keys(stack.ids).toSorted()).toEqual(['g', 'g/0', 'g/1'])
    await stack.restart()
    await stack.request('retry')
    expect(await apply('b', { count: 2 })).toEqual([''])
  })

  test('grows the group before it replaces, and does not batch growth alone', async () => {
    const { apply } = fleet(rolling())
    await apply('a', { count: 1 })
    expect(await apply('b', { count: 2 })).toEqual(['+b1', '+b0 -a0'])
    expect(await apply('b', { count: 4 })).toEqual(['+b2 +b3'])
  })

  test("also paces a change to the members' template file", async () => {
    const { stack, batches } = fleet()
    const member = { type: 'member.yaml', properties: { index: '%index%' } }
    const group = {
      type: 'OS::Heat::ResourceGroup',
      update_policy: rolling(),
      properties: { count: 2, resource_def: member },
    }
    const file = (image: string) => `heat_template_version: 2021-04-16
parameters: {index: {type: string}}
resources: {m: {type: Test::Machine, properties: {name: {list_join: ['', [${image}, {get_param: index}]]}}}}`
    await stack.apply({ resources: { group } }, { files: { 'member.yaml': file('a') } })
    batches()
    await stack.apply({ resources: { group } }, { files: { 'member.yaml': file('b') } })
    expect(batches()).toEqual(['+b1 -a1', '+b0 -a0'])
  })

  test('stops at a failed batch, and goes on in batches after a retry', async () => {
    const { apply, stack, alive, broken, batches } = fleet(rolling())
    await apply('a', { count: 4 })
    broken.add('b2')
    await apply('b', { count: 4 })
    expect(stack.view.failure).toMatchObject({ path: 'g/2', category: 'Capacity' })
    expect(alive).toEqual(new Set(['a0', 'a1', 'a2', 'b3']))
    broken.clear()
    await stack.request('retry')
    expect(batches()).toEqual(['+b2 -a2', '+b1 -a1', '+b0 -a0'])
  })

  test('is rolled back in batches', async () => {
    const { apply, stack, alive, broken, batches } = fleet(rolling())
    await apply('a', { count: 3 })
    broken.add('b0')
    await apply('b', { count: 3 })
    await stack.request('rollback')
    expect(
      batches()
        .filter((batch) => batch.includes('+'))
        .map((batch) => batch.match(/\+\w+/g)),
    ).toEqual([['+a2'], ['+a1']])
    expect(alive).toEqual(new Set(['a0', 'a1', 'a2']))
  })

  test('goes on in batches after a restart, and leaves no temporary member', async () => {
    const { apply, stack, alive, hooks, batches } = fleet(rolling({ min_in_service: 3 }))
    await apply('a', { count: 3 })
    const paused = Promise.withResolvers<void>()
    hooks.pause = (signal) => {
      paused.resolve()
      return systemClock.sleep(60_000, signal)
    }
    void apply('b', { count: 3 })
    await paused.promise
    hooks.pause = () => Promise.resolve()
    expect(batches()).toEqual(['+b3 pause'])
    await stack.restart()
    await stack.until(({ stackStatus }) => stackStatus === 'UPDATE_COMPLETE')
    expect(alive).toEqual(new Set(['b0', 'b1', 'b2']))
  })
})

describe('removal policies', () => {
  const removing = (list: unknown[], more: object = {}) => ({
    count: 2,
    removal_policies: [{ resource_list: list }],
    ...more,
  })

  test('remove a member by name or id, and its name stays out of use', async () => {
    const { apply, stack } = fleet()
    await apply('a', { count: 3 })
    expect(await apply('a', removing(['a0']))).toEqual(['-a0'])
    expect(await apply('a', removing([1]))).toEqual(['+a3 -a1'])
    expect(stack.outputs).toEqual({ refs: ['a2', 'a3'], removed: ['0', '1'] })
  })

  test('in update mode give a name back once it is no longer listed', async () => {
    const { apply, stack } = fleet()
    const mode = { removal_policies_mode: 'update' }
    await apply('a', { count: 3 })
    await apply('a', removing(['a0'], mode))
    expect(await apply('a', removing(['a0'], { ...mode, count: 3 }))).toEqual(['+a3'])
    await apply('a', removing([], mode))
    expect(stack.outputs).toEqual({ refs: ['a0', 'a1'], removed: [] })
  })

  test('pass over an entry that names no member, even when the update then makes one of that name', async () => {
    const { apply, stack } = fleet()
    await apply('a', { count: 1 })
    await apply('a', removing([1]))
    await stack.request('retry')
    expect(stack.outputs).toEqual({ refs: ['a0', 'a1'], removed: [] })
  })
})
