import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { fromPlain } from '../../src/hot/value/plain.ts'
import type { Cloud } from '../../src/resources/cloud/cloud.ts'
import { api, testCloud } from '../../testbed/cloud/cloud.ts'
import { Harness } from '../../testbed/engine/engine.ts'
import { unique } from './catalogue/row.ts'
import { echo } from './catalogue/rows/mistral.ts'
import { ref, resource } from './catalogue/shorthand.ts'

const { cloud } = await testCloud()
const [mistral, zaqar] = [api(cloud, 'workflow'), api(cloud, 'messaging')]
const SOON = { timeout: 120_000, interval: 1000 }

async function open(name: string, { credentials = 'demo', finished = onTestFinished } = {}) {
  const { access } = await testCloud(credentials)
  const policy = { timeoutMillis: 180_000 }
  const stack = new Harness<Cloud>({ name: unique(name), cloud: access, signalUrl: 'https://signals.example', policy })
  finished(async () => {
    const { released, failure } = await stack.delete().finally(() => stack.stop())
    expect(released || failure?.message).toBe(true)
  }, 180_000)
  return stack
}

async function apply(stack: Harness<Cloud>, resources: object, outputs = {}, environments: string[] = []) {
  expect((await stack.apply({ resources, outputs }, { environments })).failure).toBeUndefined()
}

async function executions(workflow: string): Promise<any[]> {
  return mistral.list(['executions'], 'executions', { query: { workflow_name: workflow, include_output: true } })
}

async function outputsOf(workflow: string) {
  return (await executions(workflow)).map(({ output }) => JSON.parse(output))
}

/** Zaqar's Redis store repeats a page that has only the first message, so this reads one page. */
async function messages(queue: string): Promise<any[]> {
  return (await zaqar.get(['queues', queue, 'messages'], { query: { echo: true, limit: 20 } })).messages as any[]
}

const attribute = (...path: string[]) => ({ value: { get_attr: path } })

describe.concurrent('Mistral and Zaqar', () => {
  test('each signal to a workflow starts one execution, which goes with the workflow', async (context) => {
    const stack = await open('signals', { finished: context.onTestFinished })
    const outputs = { url: attribute('flow', 'alarm_url'), runs: attribute('flow', 'executions') }
    await apply(stack, { flow: echo() }, outputs)
    const [name, token] = [stack.ids.flow!, stack.outputs.url.split('/').at(-1)]
    const bodies = [null, { input: { word: 'given' } }, { input: { other: 1 } }]
    stack.set({ signals: bodies.map((body, i) => ({ id: `${i}`, token, time: Date.now(), body: fromPlain(body) })) })
    await stack.restart()
    await vi.waitFor(async () => {
      expect((await outputsOf(name)).map(({ word }) => word).toSorted()).toEqual(['given', 'none'])
    }, SOON)
    await stack.request('update', 'plain')
    expect(stack.outputs.runs).toHaveLength(2)
    expect(stack.outputs.runs).toContainEqual(expect.objectContaining({ state: 'SUCCESS', output: { word: 'given' } }))
    await stack.delete()
    expect(await executions(name)).toEqual([])
  })

  test('an external resource runs the workflow of each action, and takes its id from them', async (context) => {
    const stack = await open('external', { finished: context.onTestFinished })
    const later = resource('Mistral::Workflow', {
      ...echo().properties,
      output: { seen: '<% env().heat_extresource_data.resource_id %>', by: '<% env().action %>' },
    })
    const actions = Object.fromEntries(
      ['UPDATE', 'SUSPEND', 'RESUME', 'DELETE'].map((action) => [
        action,
        { workflow: ref('later'), params: { env: { action } } },
      ]),
    )
    const resources = (word: string) => ({
      create: echo('resource_id'),
      later,
      thing: resource('Mistral::ExternalResource', {
        actions: { CREATE: { workflow: ref('create') }, ...actions },
        input: { word },
        always_update: true,
        replace_on_change_inputs: ['word'],
      }),
    })
    await apply(stack, resources('one'))
    expect(stack.ids.thing).toBe('one')
    await apply(stack, resources('one'), { by: attribute('thing', 'output', 'by') })
    expect(stack.outputs.by).toBe('UPDATE')
    for (const powerState of ['Suspended', 'Running'] as const) {
      stack.set({ policy: { powerState } })
      await stack.settled()
    }
    await apply(stack, resources('two'))
    expect(stack.ids.thing).toBe('two')
    const seen = (await outputsOf(stack.ids.later!)).map(({ by, seen: id }) => `${by} ${id}`)
    expect(seen.toSorted()).toEqual(['DELETE one', 'RESUME one', 'SUSPEND one', 'UPDATE one'])
  })

  test("a failed workflow fails its external resource with Mistral's reason", async (context) => {
    const stack = await open('failing', { finished: context.onTestFinished })
    const tasks = [{ name: 'only', action: 'std.noop', on_success: ['fail(msg="no such rack")'] }]
    const { failure } = await stack.apply({
      resources: {
        flow: resource('Mistral::Workflow', { type: 'direct', tasks }),
        thing: resource('Mistral::ExternalResource', { actions: { CREATE: { workflow: ref('flow') } } }),
      },
    })
    expect(failure).toMatchObject({ path: 'thing', message: expect.stringMatching(/ended as ERROR.*no such rack/) })
  })

  test('a cron trigger that has fired for the last time is not drift', async (context) => {
    const stack = await open('cron', { finished: context.onTestFinished })
    const workflow = { name: ref('flow'), input: { word: 'tick' } }
    await apply(stack, {
      flow: echo(),
      cron: resource('Mistral::CronTrigger', { workflow, pattern: '* * * * * *', count: 1 }),
    })
    await vi.waitFor(async () => expect(await outputsOf(stack.ids.flow!)).toEqual([{ word: 'tick' }]), SOON)
    expect(await stack.drift()).toEqual([])
  })

  test('a message that is posted with a signed URL starts a workflow, and the trust goes with the trigger', async (context) => {
    const stack = await open('trigger', { finished: context.onTestFinished })
    const resources = {
      queue: resource('Zaqar::Queue'),
      signed: resource('Zaqar::SignedQueueURL', { queue: ref('queue'), methods: ['POST'] }),
      flow: resource('Mistral::Workflow', { ...echo().properties, output: { got: '<% env().notification.body %>' } }),
      trigger: resource('Zaqar::MistralTrigger', {
        queue_name: ref('queue'),
        workflow_id: ref('flow'),
        input: { word: 'a' },
      }),
    }
    await apply(stack, resources, {
      href: attribute('queue', 'href'),
      query: attribute('signed', 'query_str'),
      trust: attribute('trigger', 'show', 'options', 'trust_id'),
    })
    const { href, query, trust } = stack.outputs
    const signed = new URLSearchParams(query)
    const headers = Object.fromEntries(
      ['signature', 'expires', 'paths', 'methods'].map((key) => [`url-${key}`, signed.get(key)!]),
    )
    const posted = await fetch(`${href}/messages`, {
      method: 'POST',
      headers: {
        ...headers,
        'x-project-id': signed.get('project_id')!,
        'client-id': crypto.randomUUID(),
        'content-type': 'application/json',
      },
      body: JSON.stringify({ messages: [{ body: 'hello' }] }),
    })
    expect(posted.status).toBe(201)
    await vi.waitFor(async () => expect(await outputsOf(stack.ids.flow!)).toEqual([{ got: 'hello' }]), SOON)
    await stack.delete()
    expect(await api(cloud, 'identity').find(['OS-TRUST', 'trusts', trust])).toBeUndefined()
  })

  test.for([
    ['Mistral::CronTrigger', { workflow: { name: ref('flow'), input: { word: 'a' } }, pattern: '0 0 1 1 *' }],
    ['Zaqar::MistralTrigger', { workflow_id: ref('flow'), queue_name: ref('queue') }],
  ] as const)('OS::%s says that an application credential cannot make its trust', async ([type, given], context) => {
    const stack = await open(type.slice(0, 5), { credentials: 'demo-appcred', finished: context.onTestFinished })
    const resources = { flow: echo(), queue: resource('Zaqar::Queue'), subject: resource(type, given) }
    expect((await stack.apply({ resources })).failure).toMatchObject({
      path: 'subject',
      category: 'Credentials',
      hint: expect.stringContaining('application credentials'),
    })
  })

  test('a queue that exists is not taken over, and a workflow that does not exist is refused', async (context) => {
    const [stack, name] = [await open('taken', { finished: context.onTestFinished }), unique('in-use')]
    await zaqar.post(['queues', name, 'messages'], { messages: [{ body: 'kept' }] })
    const { failure } = await stack.apply({ resources: { queue: resource('Zaqar::Queue', { name }) } })
    expect(failure).toMatchObject({ category: 'InUse', message: expect.stringContaining('exists already') })
    const cron = resource('Mistral::CronTrigger', { workflow: { name: 'absent' }, pattern: '0 0 1 1 *' })
    expect((await stack.apply({ resources: { cron } })).readiness.message).toContain('workflow "absent" was not found')
    await stack.delete()
    expect(await messages(name)).toMatchObject([{ body: 'kept' }])
    await zaqar.delete(['queues', name])
  })

  test("an event sink gets a stack's events in Heat's form, to the end of its delete", async (context) => {
    const [stack, target] = [await open('sink', { finished: context.onTestFinished }), unique('events')]
    const environment = `event_sinks: [{type: zaqar-queue, target: ${target}, ttl: 120}]`
    await apply(stack, { thing: resource('Heat::TestResource', { value: 'ok' }) }, {}, [environment])
    const { stackId } = stack.view
    await stack.delete()
    const found = await messages(target)
    await zaqar.delete(['queues', target])
    const told = found.map(
      ({ body: { payload } }) => `${payload.resource_name} ${payload.resource_action} ${payload.resource_status}`,
    )
    expect(told).toEqual(
      ['CREATE', 'DELETE'].flatMap((action) => [
        `${unique('sink')} ${action} IN_PROGRESS`,
        `thing ${action} IN_PROGRESS`,
        `thing ${action} COMPLETE`,
        `${unique('sink')} ${action} COMPLETE`,
      ]),
    )
    expect(found[2]).toMatchObject({ ttl: 120, body: { type: 'os.heat.event', payload: { stack_id: stackId } } })
  })

  test("an event sink may be the stack's own queue, which does not outlive the stack", async (context) => {
    const [stack, name] = [await open('own-sink', { finished: context.onTestFinished }), unique('own-events')]
    await apply(stack, { queue: resource('Zaqar::Queue', { name }) }, {}, [
      `event_sinks: [{type: zaqar-queue, target: ${name}}]`,
    ])
    await vi.waitFor(async () => expect(await messages(name)).toHaveLength(4), SOON)
    await stack.delete()
    expect((await zaqar.list(['queues'], 'queues')).map((each) => each.name)).not.toContain(name)
  })
})
