import { describe, expect, test } from 'vitest'
import { inputOf } from '../../../../testbed/engine/engine.ts'
import { attr, Guested, heat, inputsOf, type Plain, ref } from '../../signals/guest.ts'

const server = heat('DeployedServer')
const DONE = { deploy_stdout: 'out', deploy_stderr: '', deploy_status_code: 0, result: 'fine' }
const script = (inputs: object[] = [{ name: 'size', default: 'small' }]) =>
  heat('SoftwareConfig', {
    group: 'script',
    config: 'echo',
    inputs,
    outputs: [{ name: 'result' }, { name: 'unsent' }, { name: 'trouble', error_output: true }],
  })

function deploying(properties: object = {}, config: object = script(), type = 'SoftwareDeployment') {
  return {
    resources: { server, config, job: heat(type, { config: ref('config'), server: ref('server'), ...properties }) },
    outputs: {
      all: attr('job'),
      result: attr('job', 'result'),
      unsent: attr('job', 'unsent'),
      typo: attr('job', 'reslt'),
    },
  }
}

async function answer(stack: Guested, action: string, body: object = DONE, path = 'job') {
  const config = await stack.published(path, action)
  await stack.signal(path, body)
  return config
}

async function created(template: object) {
  const stack = new Guested()
  stack.start(template)
  const config = await answer(stack, 'CREATE')
  expect((await stack.settled()).stackStatus).toBe('CREATE_COMPLETE')
  return { stack, config }
}

describe('a deployment', () => {
  test('gives the guest its inputs, and the template its outputs', async () => {
    const { stack, config } = await created(
      deploying({ input_values: { extra: [1] }, signal_transport: 'HEAT_SIGNAL' }),
    )
    expect(config).toMatchObject({ group: 'script', config: 'echo' })
    expect(inputsOf(config)).toMatchObject({
      size: 'small',
      extra: [1],
      deploy_action: 'CREATE',
      deploy_server_id: stack.ids.server,
      deploy_resource_name: 'job',
      deploy_stack_id: `test/${stack.view.stackId}`,
      deploy_signal_verb: 'POST',
    })
    const all = { deploy_stdout: 'out', deploy_stderr: '', deploy_status_code: 0 }
    expect(stack.shown).toEqual({ all, result: 'fine', unsent: null })
    expect(stack.view.outputErrors.get('typo')).toContain('has no output "reslt". Did you mean "result"?')
  })

  test.for([
    [{ deploy_status_code: 3, deploy_stderr: 'no such file\n' }, 'status code 3. deploy_stderr ends: no such file'],
    [{ deploy_status_code: '0', trouble: 'disk full' }, 'error output trouble: disk full'],
  ] as const)('fails with what the guest said (%#)', async ([body, message]) => {
    const stack = new Guested()
    stack.start(deploying())
    await answer(stack, 'CREATE', body)
    expect((await stack.settled()).failure).toMatchObject({ path: 'job', message: expect.stringContaining(message) })
  })

  test('keeps its config id across a restart, so that the guest runs it once', async () => {
    const stack = new Guested()
    stack.start(deploying())
    const { id } = await stack.published('job', 'CREATE')
    await stack.restart()
    expect((await answer(stack, 'CREATE')).id).toBe(id)
    await stack.settled()
    await stack.signal('job', { deploy_status_code: 1 })
    expect((await stack.poll('server')).deployments.map((config: Plain) => config.id)).toEqual([id])
    expect(stack.view.events.at(-1)?.reason).toContain('Signal ignored')
  })

  test('runs on each of its actions', async () => {
    const actions = ['CREATE', 'UPDATE', 'SUSPEND', 'RESUME', 'DELETE']
    const { stack, config } = await created(deploying({ actions }))
    const ids = [config.id]
    const steps = [
      () => stack.start(deploying({ actions, input_values: { size: 'large' } })),
      () => stack.set({ policy: { powerState: 'Suspended' } }),
      () => stack.set({ policy: { powerState: 'Running' } }),
      () => stack.set({ deleting: true }),
    ]
    for (const [index, step] of steps.entries()) {
      const action = actions[index + 1]!
      step()
      const next = await answer(stack, action)
      expect(inputsOf(next)).toMatchObject({ deploy_action: action, size: 'large' })
      ids.push(next.id)
      expect((await stack.settled()).stackStatus).toBe(`${action}_COMPLETE`)
    }
    expect(new Set(ids).size).toBe(5)
  })

  test('does not wait on delete for a guest that never answered', async () => {
    const stack = new Guested()
    stack.start(deploying({ actions: ['CREATE', 'DELETE'] }))
    await stack.published('job', 'CREATE')
    expect((await stack.delete()).released).toBe(true)
  })

  test('runs again when a failed delete is retried', async () => {
    const { stack } = await created(deploying({ actions: ['CREATE', 'DELETE'] }))
    stack.set({ deleting: true })
    const first = await answer(stack, 'DELETE', { deploy_status_code: 1 })
    expect((await stack.settled()).stackStatus).toBe('DELETE_FAILED')
    await stack.ask('retry')
    expect((await answer(stack, 'DELETE')).id).not.toBe(first.id)
    await stack.until(({ released }) => released)
  })

  test('is replaced by a new value of a replace_on_change input', async () => {
    const config = script([{ name: 'size', replace_on_change: true }])
    const { stack } = await created(deploying({ input_values: { size: 'a' } }, config))
    const before = stack.ids.job
    stack.start(deploying({ input_values: { size: 'b' } }, config))
    await answer(stack, 'CREATE')
    await stack.settled()
    expect(stack.ids.job).not.toBe(before)
    expect((await stack.poll('server')).deployments).toHaveLength(1)
  })

  test.for([
    ['size', 'Replace'],
    ['other', 'Update'],
  ])('with a new %s that is not known yet, and replace_on_change on size, plans %s', async ([input = '', action]) => {
    const config = script([{ name: 'size', replace_on_change: true }])
    const template = (salt: string) => {
      const { resources } = deploying({ input_values: { size: 'a', [input]: ref('random') } }, config)
      return { resources: { ...resources, random: heat('RandomString', { salt }) } }
    }
    const { stack } = await created(template('first'))
    const { plan } = await stack.apply(template('second'), { policy: { dryRun: true } })
    expect(plan?.changes.find(({ path }) => path === 'job')?.action).toBe(action)
  })

  test('masks an output that repeats a secret', async () => {
    const stack = new Guested()
    const template = deploying({ input_values: { size: { get_param: 'password' } } })
    const parameters = { password: { type: 'string', hidden: true, default: 'hunter2-hunter2' } }
    stack.start({ ...template, parameters })
    const config = await answer(stack, 'CREATE', { ...DONE, deploy_stdout: 'using hunter2-hunter2' })
    await stack.settled()
    expect(inputsOf(config).size).toBe('hunter2-hunter2')
    expect(stack.shown).toMatchObject({ result: 'fine', all: { deploy_stdout: '******' } })
    expect(JSON.stringify(stack.shown)).not.toContain('hunter2')
  })

  test.for([
    [{ server: 'elsewhere' }, 'server must be an OS::Nova::Server'],
    [{ config: 'elsewhere' }, 'config must be the get_resource'],
  ] as const)('says when %o is not in the stack', async ([properties, message]) => {
    expect((await new Guested().apply(deploying(properties))).failure?.message).toContain(message)
  })

  test('with placeholderServers waits for a signal for a name, and still refuses the id of a server', async () => {
    const policy = { placeholderServers: 'AwaitSignal' } as const
    const stack = new Guested()
    stack.set({ input: inputOf(deploying({ server: 'elsewhere' })), policy })
    await stack.until(() => stack.status('job') === 'CREATE_IN_PROGRESS')
    expect(stack.view.failure).toBeUndefined()
    const { failure } = await new Guested().apply(deploying({ server: crypto.randomUUID() }), { policy })
    expect(failure?.message).toContain('server must be an OS::Nova::Server')
  })
})

test('a structured deployment fills inputs in, strictly if asked', async () => {
  const config = heat('StructuredConfig', { config: { a: [{ get_input: 'x' }], b: { get_input: 'y' } } })
  const input_values = { x: { deep: true } }
  const lax = await created(deploying({ input_values }, config, 'StructuredDeployment'))
  expect(lax.config.config).toEqual({ a: [{ deep: true }], b: null })
  const strict = deploying({ input_values, input_values_validate: 'STRICT' }, config, 'StructuredDeployment')
  expect((await new Guested().apply(strict)).failure?.message).toContain('the input "y"')
})

test("a component's configs decide the actions", async () => {
  const configs = [
    { actions: ['CREATE'], config: 'up', tool: 'script' },
    { actions: ['DELETE'], config: 'down', tool: 'script' },
  ]
  const component = heat('SoftwareComponent', { configs })
  const { stack, config } = await created(deploying({}, component))
  expect(config).toMatchObject({ group: 'component', config: { configs } })
  expect((await stack.apply(deploying({ name: 'renamed' }, component))).stackStatus).toBe('UPDATE_COMPLETE')
  stack.set({ deleting: true })
  await answer(stack, 'DELETE')
  expect((await stack.settled()).released).toBe(true)
  const twice = deploying({}, heat('SoftwareComponent', { configs: [configs[0], configs[0]] }))
  expect((await new Guested().apply(twice)).readiness.message).toContain('an action may have only one config')
})

test.for(['SoftwareDeploymentGroup', 'StructuredDeployments'])(
  '%s deploys in batches, and maps outputs',
  async (type) => {
    const stack = new Guested()
    const group = heat(type, { config: ref('config'), servers: { a: ref('server'), b: ref('other') } })
    stack.start({
      resources: {
        server,
        other: server,
        config: script(),
        group: { ...group, update_policy: { batch_create: { max_batch_size: 1 } } },
      },
      outputs: { out: attr('group', 'deploy_stdouts'), result: attr('group', 'result', 'b') },
    })
    await stack.published('group/a', 'CREATE')
    expect((await stack.poll('other')).deployments).toEqual([])
    await stack.signal('group/a', DONE)
    await stack.published('group/b', 'CREATE', 'other')
    await stack.signal('group/b', { result: 'second' })
    await stack.settled()
    expect(stack.outputs).toEqual({ out: { a: 'out', b: null }, result: 'second' })
  },
)

test("changing a group's retired type name to the current one runs no deployment again", async () => {
  const stack = new Guested()
  const properties = { config: ref('config'), servers: { a: ref('server') }, signal_transport: 'NO_SIGNAL' }
  const template = (type: string) => ({ resources: { server, config: script(), group: heat(type, properties) } })
  await stack.apply(template('SoftwareDeployments'))
  const { ids } = stack
  await stack.apply(template('SoftwareDeploymentGroup'))
  expect([stack.view.stackStatus, stack.ids]).toEqual(['UPDATE_COMPLETE', ids])
})

test('a server gets its own deployments only, in the order of their names', async () => {
  const stack = new Guested()
  const job = (name: string, on: string) =>
    heat('SoftwareDeployment', { name, server: ref(on), signal_transport: 'NO_SIGNAL' })
  const other = heat('DeployedServer', { software_config_transport: 'POLL_SERVER_HEAT' })
  await stack.apply({
    resources: { server, other, x: job('2', 'server'), y: job('1', 'server'), z: job('0', 'other') },
  })
  expect((await stack.poll('server')).deployments.map(({ name }: Plain) => name)).toEqual(['1', '2'])
  expect((await stack.poll('other'))['os-collect-config'].collectors).toEqual(['request', 'local'])
  expect(stack.line(await stack.token('server'))?.takesSignals).toBe(false)
})
