import { describe, expect, test } from 'vitest'
import { validateLocalInput } from '../../../../src/cli/files/validate.ts'
import type { Clock } from '../../../../src/runtime/clock.ts'
import { Failure } from '../../../../src/engine/model/failure.ts'
import { string } from '../../../../src/engine/resource/schema.ts'
import { systemClock } from '../../../../src/runtime/system-clock.ts'
import { objectType } from '../../../../src/resources/common/define.ts'
import { heatService } from '../../../../src/resources/heat/index.ts'
import { adjustedSize } from '../../../../src/resources/heat/scaling/scaling-rules.ts'
import { type HarnessOptions, inputOf } from '../../../../testbed/engine/engine.ts'
import { ScalingStack, SIGNAL_URL } from './scaling-stack.ts'

const PAUSE = 77

type Settings = { more?: object; [property: string]: unknown }

function policy(adjustment: number, more: object = {}) {
  const properties = { adjustment_type: 'change_in_capacity', scaling_adjustment: adjustment, ...more }
  return {
    type: 'OS::Heat::ScalingPolicy',
    properties: { auto_scaling_group_id: { get_resource: 'group' }, ...properties },
  }
}

function template({ image = 'a', cooldown = 0, more = {}, ...properties }: Settings = {}) {
  const resource = { type: 'Test::Machine', properties: { image } }
  return {
    resources: {
      group: { type: 'OS::Heat::AutoScalingGroup', properties: { min_size: 1, max_size: 5, resource, ...properties } },
      up: policy(1, { cooldown }),
      down: policy(-1),
      ...more,
    },
    outputs: {
      up: { value: { get_attr: ['up', 'alarm_url'] } },
      down: { value: { get_attr: ['down', 'signal_url'] } },
      refs: { value: { get_attr: ['group', 'refs'] } },
    },
  }
}

/** Machines are called by their image and a serial. `log` has `+id` for a create, `-id` for a delete, and `pause`. */
function fleet(options: HarnessOptions<unknown> = {}) {
  const log: string[] = []
  const alive = new Map<string, string>()
  const cloud = { full: false, booting: (_signal: AbortSignal) => Promise.resolve() }
  let serial = 0
  const machine = objectType({
    name: 'Test::Machine',
    summary: 'A machine.',
    cloudless: true,
    properties: { image: string('Image.').required() },
    attributes: {},
    async create({ properties: { image }, marker }) {
      if (cloud.full || image === 'bad') throw new Failure('Capacity', 'no room')
      const id = `${image}${serial++}`
      log.push(`+${id}`)
      alive.set(id, marker)
      return id
    },
    find: async ({ marker }) => [...alive.keys()].filter((id) => alive.get(id) === marker),
    completeCreate: ({ signal }) => cloud.booting(signal),
    async delete({ id }) {
      if (alive.delete(id)) log.push(`-${id}`)
    },
    read: async () => new Map(),
  })
  const clock: Clock = {
    ...systemClock,
    now: () => systemClock.now(),
    sleep: async (millis, signal) =>
      millis === PAUSE * 1000 ? void log.push('pause') : systemClock.sleep(millis, signal),
  }
  const types = new Map([...heatService.types, machine].map((type) => [type.name, type]))
  const stack = new ScalingStack({ clock, catalogue: { types, missing: new Map() }, ...options })
  return {
    stack,
    cloud,
    log,
    machines: () => [...alive.keys()],
    apply: (settings?: Settings, extras?: Parameters<typeof stack.apply>[1]) => stack.apply(template(settings), extras),
    up: (body?: unknown) => stack.call(stack.outputs.up, body),
    down: (body?: unknown) => stack.call(stack.outputs.down, body),
    /** Holds new machines in their boot. Resolves when one is there. */
    holdBoots: () =>
      new Promise<() => void>((reached) => {
        cloud.booting = (signal) =>
          new Promise((resolve, reject) => {
            cloud.booting = () => Promise.resolve()
            signal.addEventListener('abort', () => reject(signal.reason))
            reached(resolve)
          })
      }),
  }
}

describe('a signal', () => {
  test('scales without approval, and its URL is a secret', async () => {
    const { stack, apply, up, down, machines } = fleet()
    await apply({}, { policy: { requireApproval: 'Destructive' } })
    expect(stack.outputs.up).toMatch(new RegExp(`^${SIGNAL_URL}/\\w{32,}$`))
    expect(stack.view.outputs?.get('up')).not.toBeTypeOf('string')
    expect(await up()).toBe('Scaling group from 1 to 2')
    expect(await down()).toBe('Scaling group from 2 to 1')
    expect(machines()).toEqual(['a1'])
    expect(await down()).toBe('Not scaling: group stays at 1, within its bounds of 1 and 5')
  })

  test.for([
    ['an Aodh alarm', { alarm_id: 'x', previous: 'ok', current: 'alarm', reason: 'too hot', reason_data: {} }, 2],
    ['an Aodh alarm that has cleared', { alarm_id: 'x', previous: 'alarm', current: 'ok' }, 1],
    ['an Aodh alarm without data', { alarm_id: 'x', previous: 'alarm', current: 'insufficient data' }, 1],
    ['a firing alert', { version: '4', status: 'firing', alerts: [{ status: 'resolved' }, { status: 'firing' }] }, 2],
    ['a resolved alert', { version: '4', status: 'resolved', alerts: [{ status: 'resolved' }] }, 1],
    ['a state of OK', { state: 'OK' }, 1],
    ['a body that is no map', ['ok'], 2],
  ] as const)('from %s', async ([, body, size]) => {
    const { apply, up, machines } = fleet()
    await apply()
    await up(body)
    expect(machines()).toHaveLength(size)
  })

  test('is ignored while the group is changing', async () => {
    const { stack, apply, holdBoots, machines } = fleet()
    await apply()
    const held = holdBoots()
    stack.send(stack.outputs.up)
    const release = await held
    stack.send(stack.outputs.up)
    await stack.until(({ events }) => events.some(({ reason }) => reason === 'Not scaling: group is changing already'))
    release()
    await stack.settled()
    expect(machines()).toEqual(['a0', 'a1'])
  })

  test('takes effect once across a restart, with no spare members', async () => {
    const { stack, apply, holdBoots, log } = fleet()
    await apply({ rolling_updates: { min_in_service: 5 } })
    const held = holdBoots()
    stack.send(stack.outputs.up)
    await held
    await stack.restart()
    await stack.settled()
    expect(stack.outputs.refs).toEqual(['a0', 'a1'])
    expect(log).toEqual(['+a0', '+a1'])
  })

  test("waits out a policy's cooldown, which a later update does not start again", async () => {
    const { stack, apply, up } = fleet()
    await apply({ cooldown: 100 })
    await up()
    stack.skip(60)
    expect(await up()).toMatch(/in its cooldown for another (39|40) s/)
    await apply({ cooldown: 100, max_size: 4 })
    stack.skip(41)
    expect(await up()).toBe('Scaling group from 2 to 3')
  })

  test('counts only healthy members, so the next one tries a failed member again or drops it', async () => {
    const { stack, cloud, apply, up, down, machines } = fleet()
    await apply()
    cloud.full = true
    await up()
    expect(stack.view.failure).toMatchObject({ category: 'Capacity' })
    expect(await down()).toBe('Scaling group from 1 to 1')
    expect(stack.view.stackStatus).toBe('UPDATE_COMPLETE')
    await up()
    cloud.full = false
    expect(await up()).toBe('Scaling group from 1 to 2')
    expect(machines()).toEqual(['a0', 'a1'])
  })

  test('says so if its policy names no group', async () => {
    const { apply, up } = fleet()
    await apply({ more: { up: policy(1, { auto_scaling_group_id: 'other' }) } })
    expect(await up()).toBe('Not scaling: the stack has no scaling group with the id "other"')
  })
})

describe('the scaled size', () => {
  test('outlasts an update that leaves desired_capacity alone', async () => {
    const { apply, up, machines } = fleet()
    await apply({ desired_capacity: 2 })
    await up()
    await apply({ desired_capacity: 2, max_size: 4 })
    expect(machines()).toEqual(['a0', 'a1', 'a2'])
    await apply({ desired_capacity: 1 })
    expect(machines()).toEqual(['a2'])
  })

  test('outlasts a rollback, which gives back the members that an update dropped', async () => {
    const { stack, apply, up, machines } = fleet()
    await apply()
    await up()
    await up()
    const more = { late: { type: 'Test::Machine', depends_on: 'group', properties: { image: 'bad' } } }
    await apply({ desired_capacity: 1, more }, { policy: { rollbackOnFailure: true } })
    expect(stack.view.stackStatus).toBe('ROLLBACK_COMPLETE')
    expect(machines()).toEqual(['a0', 'a1', 'a2'])
    expect(stack.outputs.refs).toEqual(['a0', 'a1', 'a2'])
  })

  test('takes back a member that a failed update dropped before it makes a new one', async () => {
    const { apply, log } = fleet()
    await apply({ desired_capacity: 2 })
    const more = { late: { type: 'Test::Machine', depends_on: 'group', properties: { image: 'bad' } } }
    await apply({ desired_capacity: 1, more })
    expect(await apply({ desired_capacity: 2 })).toMatchObject({ stackStatus: 'UPDATE_COMPLETE' })
    expect(log).toEqual(['+a0', '+a1'])
  })

  test('loses a failed nested member before an older one', async () => {
    const files = {
      'member.yaml': JSON.stringify({
        heat_template_version: '2021-04-16',
        resources: { machine: { type: 'Test::Machine', properties: { image: 'a' } } },
      }),
    }
    const { cloud, apply, log } = fleet()
    const resource = { type: 'member.yaml' }
    await apply({ resource }, { files })
    cloud.full = true
    await apply({ resource, desired_capacity: 2 }, { files })
    expect(await apply({ resource, desired_capacity: 1 }, { files })).toMatchObject({ stackStatus: 'UPDATE_COMPLETE' })
    expect(log).toEqual(['+a0'])
  })
})

describe('a new definition', () => {
  test('replaces the oldest members first, one at a time by default', async () => {
    const { stack, apply, log } = fleet()
    await apply({ min_size: 2 })
    await apply({ min_size: 2, image: 'b' })
    expect(log.slice(2)).toEqual(['+b2', '-a0', '+b3', '-a1'])
    expect(stack.outputs.refs).toEqual(['b2', 'b3'])
  })

  test('keeps min_in_service with temporary members, and pauses between batches', async () => {
    const { stack, apply, log } = fleet()
    const settings = { min_size: 2, rolling_updates: { min_in_service: 2, pause_time: PAUSE } }
    await apply(settings)
    await apply({ ...settings, image: 'b' })
    expect(log.slice(2)).toEqual(['+b2', 'pause', '+b3', '-a0', 'pause', '+b4', '-a1', '-b2'])
    expect(stack.outputs.refs).toEqual(['b3', 'b4'])
  })

  test('is applied as it was planned', async () => {
    const { stack, apply } = fleet()
    const { plan } = await apply({ min_size: 2 }, { policy: { requireApproval: 'Always' } })
    await stack.request('approve', plan!.id)
    expect(Object.keys(stack.ids)).toEqual(expect.arrayContaining(plan!.changes.map(({ path }) => path)))
    expect(stack.view.stackStatus).toBe('CREATE_COMPLETE')
  })

  test("carries the member's deletion_policy", async () => {
    const { stack, apply, machines } = fleet()
    await apply({ resource: { type: 'Test::Machine', deletion_policy: 'Retain', properties: { image: 'a' } } })
    await stack.delete()
    expect(machines()).toEqual(['a0'])
  })
})

test.for([
  [{ min_size: 6 }, 'min_size cannot be greater than max_size'],
  [{ desired_capacity: 6 }, 'desired_capacity must be between min_size and max_size'],
  [{ resource: { properties: {} } }, 'it needs a "type"'],
  [{ resource: { type: 'Test::Machine' } }, 'the property "image" is required'],
  [{ min_size: 1e9, max_size: 1e9 }, 'which is the limit'],
  [{ more: { up: policy(1, { min_adjustment_step: 1 }) } }, 'min_adjustment_step needs percent_change_in_capacity'],
] as const)('%j is refused', async ([settings, message]) => {
  const { readiness } = await fleet().apply(settings)
  expect(readiness).toMatchObject({ reason: 'Invalid', message: expect.stringContaining(message) })
})

test('a template that reads a URL is refused if the operator has no signal URL', async () => {
  const { readiness } = await fleet({ signalUrl: undefined }).apply()
  expect(readiness).toMatchObject({ reason: 'Invalid', message: expect.stringContaining('--signal-url') })
})

test('min_adjustment_step grows an empty group', () => {
  expect(adjustedSize(0, { kind: 'percent', amount: 50, minStep: 2 }, { min: 0, max: 9 })).toBe(2)
})

test('a key of `resource` that has no effect is warned of, and accepted as in Heat', () => {
  const resource = { type: 'OS::Heat::None', propertes: {}, condition: false }
  expect(validateLocalInput(inputOf(template({ resource }))).warnings.map(({ message }) => message)).toEqual([
    '"propertes" has no effect on a group\'s members, as in Heat. Did you mean "properties"?',
    '"condition" has no effect on a group\'s members, as in Heat.',
  ])
})
