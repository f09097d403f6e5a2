import { describe, expect, onTestFinished, test, vi } from 'vitest'
import type { CloudAccess } from '../../../src/engine/model/desired-state.ts'
import { fromPlain } from '../../../src/hot/value/plain.ts'
import { systemClock } from '../../../src/runtime/system-clock.ts'
import { CloudFailure } from '../../../src/resources/cloud/cloud-failure.ts'
import type { Cloud } from '../../../src/resources/cloud/cloud.ts'
import { Harness } from '../../../testbed/engine/engine.ts'

const OUTAGE = new CloudFailure('Transport', 'The service is down.', {})
const REFUSAL = new CloudFailure('Rejected', 'The service refuses this.', { status: 400 })
const SINK = { environments: ['event_sinks: [{type: zaqar-queue, target: events}]'] }
const task = { name: 'only', action: 'std.noop' }
const workflow = (properties = {}) => ({
  resources: { flow: { type: 'OS::Mistral::Workflow', properties: { type: 'direct', tasks: [task], ...properties } } },
})

/** A stack on a cloud that records what is posted to it, or fails with `cloud.error`. Waits take a hundredth of the time. */
function open() {
  const cloud = { posted: [] as any[], error: undefined as Error | undefined }
  const service = {
    list: async () => [],
    async post(path: string[], body: any) {
      if (path[0] === 'workflows') return {}
      if (cloud.error) throw cloud.error
      cloud.posted.push(...(body.messages?.map((message: any) => message.body) ?? [body]))
      return {}
    },
  }
  const access: CloudAccess<Cloud> = {
    credentials: 'test',
    connect: async () => ({
      identity: { authURL: 'https://cloud.example', projectId: 'project', region: 'one' },
      cloud: { api: () => service } as unknown as Cloud,
      lookup: async (_, name) => name,
    }),
  }
  const clock = {
    ...systemClock,
    sleep: (millis: number, signal: AbortSignal) => systemClock.sleep(millis / 100, signal),
  }
  const stack = new Harness({ cloud: access, clock, signalUrl: 'https://signals.example' })
  onTestFinished(() => stack.stop())
  const event = (status: string) => stack.until(({ events }) => events.some((each) => each.status === status))
  return { stack, cloud, event }
}

describe('an event sink', () => {
  const template = {
    parameters: { password: { type: 'string', hidden: true, default: 'correct horse' } },
    resources: { value: { type: 'OS::Heat::Value', properties: { value: { get_param: 'password' } } } },
  }
  const told = (posted: any[]) => posted.map(({ payload }) => `${payload.resource_name} ${payload.resource_status}`)

  test('gets what it missed during an outage and a restart, in order and without secrets', async () => {
    const { stack, cloud, event } = open()
    cloud.error = OUTAGE
    expect((await stack.apply(template, SINK)).stackStatus).toBe('CREATE_COMPLETE')
    await event('EVENT_SINK_FAILED')
    await stack.restart()
    cloud.error = undefined
    const all = ['test IN_PROGRESS', 'value IN_PROGRESS', 'value COMPLETE', 'test COMPLETE']
    await vi.waitFor(() => expect(told(cloud.posted)).toEqual(all), 10_000)
    expect(cloud.posted[2].payload.resource_properties).toEqual({ value: '******' })
  })

  test.for([OUTAGE, REFUSAL])('does not hold a delete back: $message', async (error) => {
    const { stack, cloud, event } = open()
    cloud.error = error
    await stack.apply(template, SINK)
    await event('EVENT_SINK_FAILED')
    expect((await stack.delete()).released).toBe(true)
  })

  test.for([
    ['{type: zaqar_queue, target: q}', 'Did you mean "zaqar-queue"?'],
    ['q', 'an event sink is a map'],
    ['{type: zaqar-queue}', '"target" is required'],
    ['{type: zaqar-queue, target: q, tll: 60}', 'unknown property "tll"'],
  ])('%s is refused', async ([entry, message]) => {
    const { readiness } = await open().stack.apply(template, { environments: [`event_sinks: [${entry}]`] })
    expect(readiness).toMatchObject({ reason: 'Invalid', message: expect.stringContaining(message!) })
  })
})

describe('a workflow', () => {
  async function signalled(error: Error | undefined, powerState: 'Running' | 'Suspended' = 'Running') {
    const opened = open()
    const { stack, cloud } = opened
    await stack.apply(workflow({ input: { a: 1, b: 2 } }), { policy: { powerState } })
    cloud.error = error
    const token = /"token":"(\w+)"/.exec(stack.store.documents.get('path/flow')!)![1]!
    stack.set({ signals: [{ id: 'one', token, time: 0, body: fromPlain({ input: { b: 3 } }) }] })
    return opened
  }

  test('starts one execution for a signal that came during an outage and before a restart', async () => {
    const { stack, cloud, event } = await signalled(OUTAGE)
    await event('SIGNAL_DELAYED')
    await stack.restart()
    cloud.error = undefined
    await vi.waitFor(() => expect(cloud.posted).toHaveLength(1), 10_000)
    await stack.restart()
    await stack.settled()
    expect(cloud.posted).toMatchObject([{ input: '{"a": 1, "b": 3}' }])
  })

  test('reports an execution that Mistral refuses', async () => {
    const { events } = await (await signalled(REFUSAL)).event('SIGNAL_FAILED')
    expect(events.at(-1)).toMatchObject({ path: 'flow', reason: expect.stringContaining('refuses this') })
  })

  test('ignores a signal while the stack is suspended', async () => {
    const { cloud, event } = await signalled(undefined, 'Suspended')
    await event('SIGNAL_IGNORED')
    expect(cloud.posted).toEqual([])
  })

  test.for([
    [{ type: 'reverse' }, 'needs "task_name"'],
    [{ tasks: [{ name: 'only' }] }, 'needs either "action" or "workflow"'],
    [{ tasks: [{ ...task, workflow: 'other' }] }, 'cannot have both'],
    [{ tasks: [{ ...task, requires: ['other'] }] }, 'only for a reverse workflow'],
    [{ tasks: [{ ...task, concurrency: 2 }] }, 'needs "with_items"'],
    [{ tasks: [{ ...task, timeout: 1, policies: { timeout: 2 } }] }, 'both by itself and in "policies"'],
  ] as const)('%j is refused', async ([properties, message]) => {
    const { readiness } = await open().stack.apply(workflow(properties))
    expect(readiness).toMatchObject({ reason: 'Invalid', message: expect.stringContaining(message) })
  })
})
