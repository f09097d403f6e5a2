import { describe, expect, test } from 'vitest'
import { systemClock } from '../../../../src/runtime/system-clock.ts'
import { attr, Guested, heat, ref, SIGNAL_URL } from '../../signals/guest.ts'

function waiting(wait: object = {}, handle: object = {}, more: object = {}) {
  return {
    resources: {
      handle: heat('WaitConditionHandle', handle),
      wait: heat('WaitCondition', { handle: ref('handle'), timeout: 600, ...wait }),
      ...more,
    },
    outputs: { data: attr('wait', 'data'), handle: attr('handle') },
  }
}

/** The system's clock, which a test can put forward while the stack is stopped. */
function settableClock() {
  const clock = { ...systemClock, ahead: 0, now: () => Date.now() + clock.ahead }
  return clock
}

describe('a wait condition', () => {
  test('counts signals with different ids, and gives their data', async () => {
    const stack = new Guested()
    stack.start(waiting({ count: 3 }))
    await stack.signal('handle', { id: 'a', data: 'old' })
    await stack.signal('handle', { id: 'a', data: 'new' })
    await stack.signal('handle')
    expect(stack.status('wait')).toBe('CREATE_IN_PROGRESS')
    await stack.signal('handle', { status: 'SUCCESS', data: { n: 1 } })
    expect((await stack.settled()).stackStatus).toBe('CREATE_COMPLETE')
    expect(stack.shown.data).toBe('{"a": "new", "2": null, "3": {"n": 1}}')
    expect(stack.shown.handle).toEqual({ token: '******', endpoint: '******', curl_cli: '******', signal: 'null' })
    expect(stack.outputs.handle.endpoint).toBe(`${SIGNAL_URL}/${stack.outputs.handle.token}`)
  })

  test('takes a signal that came before it started', async () => {
    const stack = new Guested()
    const { resources, outputs } = waiting()
    await stack.apply({ resources: { handle: resources.handle } })
    await stack.signal('handle', { data: 'early' })
    await stack.apply({ resources, outputs })
    expect(stack.outputs.data).toBe('{"1": "early"}')
  })

  test.for([
    [{ status: 'OK' }, 'status must be SUCCESS or FAILURE'],
    [{ Status: 'SUCCESS' }, 'only the keys status, reason, data, id'],
    [['SUCCESS'], 'JSON object'],
    [{ data: 'x'.repeat(1 << 20) }, 'a handle keeps up to'],
  ] as const)('refuses a malformed signal (%#)', async ([body, reason]) => {
    const stack = new Guested()
    stack.start(waiting())
    expect(await stack.signal('handle', body)).toContain(reason)
  })

  test("fails with the guest's reason, and can succeed on a retry", async () => {
    const stack = new Guested()
    stack.start(waiting({ count: 2 }))
    await stack.signal('handle', { id: 'good' })
    await stack.signal('handle', { status: 'FAILURE', reason: 'no disk' })
    expect((await stack.settled()).failure).toMatchObject({
      path: 'wait',
      message: 'the guest signalled FAILURE: no disk',
    })
    await stack.ask('retry')
    await stack.until(() => stack.status('wait') === 'CREATE_IN_PROGRESS')
    await stack.signal('handle', { id: 'mended' })
    await stack.settled()
    expect(stack.outputs.data).toBe('{"good": null, "mended": null}')
  })

  test('keeps its deadline across a restart, and names the usual causes', async () => {
    const clock = settableClock()
    const stack = new Guested({ clock })
    stack.start(waiting())
    await stack.untilDeadline('wait')
    await stack.stop()
    clock.ahead = 601_000
    await stack.restart()
    const { failure } = await stack.settled()
    expect(failure).toMatchObject({ category: 'Timeout', message: '0 of 1 signals received in 600 s' })
    expect(failure?.hint).toContain('--signal-url')
  })

  test('gets its whole time again after a cancel', async () => {
    const clock = settableClock()
    const stack = new Guested({ clock })
    stack.start(waiting())
    await stack.untilDeadline('wait')
    await stack.request('cancel')
    clock.ahead = 601_000
    await stack.ask('retry')
    await stack.until(() => stack.status('wait') === 'CREATE_IN_PROGRESS')
    await stack.signal('handle')
    expect((await stack.settled()).readiness.reason).toBe('Succeeded')
  })

  test('waits for more when its count grows', async () => {
    const stack = new Guested()
    stack.start(waiting())
    await stack.signal('handle')
    await stack.settled()
    stack.start(waiting({ count: 2 }))
    await stack.until(() => stack.status('wait') === 'UPDATE_IN_PROGRESS')
    await stack.signal('handle')
    expect((await stack.settled()).stackStatus).toBe('UPDATE_COMPLETE')
  })

  test('masks what repeats any secret of the stack', async () => {
    const stack = new Guested()
    const password = heat('RandomString')
    await stack.apply({ resources: { password }, outputs: { password: attr('password', 'value') } })
    const secret = stack.outputs.password
    stack.start(waiting({}, {}, { password }))
    await stack.signal('handle', { data: `set ${secret}`, reason: secret })
    await stack.settled()
    expect(stack.shown.data).toBe('******')
    await stack.signal('handle', { status: 'FAILURE', reason: `bad ${secret}` })
    const view = await stack.apply(waiting({ count: 2 }, {}, { password }))
    expect(view.failure?.message).toContain('bad ******')
    expect(JSON.stringify(view.events)).not.toContain(secret)
  })

  test('names what its handle must be', async () => {
    const { failure } = await new Guested().apply(waiting({ handle: 'nothing' }))
    expect(failure?.message).toContain('get_resource of an OS::Heat::WaitConditionHandle')
  })
})

describe('a handle', () => {
  test('has a token that dies with it', async () => {
    const stack = new Guested()
    await stack.apply({ resources: { handle: heat('WaitConditionHandle') } })
    const token = await stack.token('handle')
    expect(stack.line(token)).toBeDefined()
    await stack.apply({ resources: {} })
    expect(stack.line(token)).toBeUndefined()
  })

  test('keeps its URL when the operator gets another', async () => {
    const first = new Guested()
    const template = { resources: { handle: heat('SwiftSignalHandle') }, outputs: { url: { value: ref('handle') } } }
    await first.apply(template)
    await first.stop()
    const second = new Guested({ store: first.store, signalUrl: 'https://elsewhere.example' })
    await second.apply({ ...template, description: 'changed' })
    expect(second.outputs.url).toBe(first.outputs.url)
  })

  test.for(['HEAT_SIGNAL', 'ZAQAR_SIGNAL'])('with %s is refused, naming the alternative', async (transport) => {
    const { readiness } = await new Guested().apply(waiting({}, { signal_transport: transport }))
    expect(readiness).toMatchObject({ reason: 'Invalid', message: expect.stringContaining('Use TOKEN_SIGNAL') })
  })

  test('for updates makes its condition wait again on each', async () => {
    const stack = new Guested()
    const resources = {
      handle: heat('UpdateWaitConditionHandle'),
      wait: { type: 'AWS::CloudFormation::WaitCondition', properties: { Handle: ref('handle'), Timeout: '60' } },
    }
    for (const description of ['first', 'second']) {
      stack.start({ description, resources, outputs: { data: attr('wait', 'Data') } })
      await stack.untilDeadline('wait')
      expect(await stack.signal('handle', { Status: 'SUCCESS' })).toContain('needs all of the keys')
      await stack.signal('handle', { Status: 'SUCCESS', Reason: '', UniqueId: description, Data: 'x' })
      await stack.settled()
      expect(stack.shown.data).toBe(`{"${description}": "x"}`)
    }
  })
})

describe('without a signal URL', () => {
  const server = heat('DeployedServer')
  test.for([
    waiting(),
    { resources: { handle: heat('SwiftSignalHandle') } },
    { resources: { group: heat('SoftwareDeploymentGroup', { servers: { a: 'x' } }) } },
    { resources: { server }, outputs: { agent: attr('server', 'os_collect_config') } },
  ])('what needs one is invalid (%#)', async (template) => {
    const { readiness } = await new Guested({ signalUrl: undefined }).apply(template)
    expect(readiness).toMatchObject({ reason: 'Invalid', message: expect.stringContaining('--signal-url') })
  })

  test('what needs none works', async () => {
    const silent = { signal_transport: 'NO_SIGNAL' }
    const deployment = heat('SoftwareDeployment', { server: ref('server'), ...silent })
    const stack = new Guested({ signalUrl: undefined })
    await stack.apply(waiting({ count: 2 }, silent, { server, deployment }))
    expect(stack.outputs.data).toBe('{"1": null, "2": null}')
  })
})

test('a delay holds only its actions, and does not start over after a restart', async () => {
  const clock = settableClock()
  const stack = new Guested({ clock })
  await stack.apply({ resources: { delay: heat('Delay', { min_wait: 500, max_jitter: 10, actions: ['DELETE'] }) } })
  stack.set({ deleting: true })
  await stack.untilDeadline('delay')
  await stack.stop()
  expect(stack.view.released).toBe(false)
  clock.ahead = 511_000
  await stack.restart()
  expect((await stack.settled()).released).toBe(true)
})
