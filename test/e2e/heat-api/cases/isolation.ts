import { randomUUID } from 'node:crypto'
import { expect } from 'vitest'
import { ROUTES } from '../../../../src/heat-api/routes/routes.ts'
import { Namespace } from '../../../../testbed/cluster/client.ts'
import type { Json } from '../../../../testbed/heat-api/client.ts'
import { DEMO } from '../../../../testbed/simulator/accounts.ts'
import { CLOUD, heatStack, secret } from '../../harness.ts'
import type { InstalledTest } from '../installation.ts'
import { network, PATIENCE, template } from '../tenants.ts'

const HIDDEN = template({
  parameters: { password: { type: 'string', hidden: true, constraints: [{ length: { max: 40 } }] } },
  resources: {
    random: { type: 'OS::Heat::RandomString' },
    held: { type: 'OS::Heat::Value', properties: { value: { get_param: 'password' } } },
  },
  outputs: {
    password: { value: { get_attr: ['held', 'value'] } },
    random: { value: { get_attr: ['random', 'value'] } },
  },
})

const outputsOf = ({ outputs }: Json) =>
  Object.fromEntries(outputs.map((row: Json) => [row.output_key, row.output_value]))

export function isolationCases(test: InstalledTest): void {
  test('nothing in a request can name a Kubernetes object', async ({ site }) => {
    const demo = await site.user('demo')
    const text = JSON.stringify(template({ description: 'classified' }))
    await new Namespace(site.cluster.kubeconfig, 'demo').apply(secret('private', { key: text, object: text }))
    const reference = { secretKeyRef: { name: 'private', key: 'key' } }
    const { status, text: refusal } = await demo.send('POST', '/stacks', { stack_name: 'naming', template: reference })
    expect([status, refusal]).toEqual([400, expect.not.stringContaining('classified')])

    const fields = {
      cloud: { secretRef: { name: 'private' } },
      outputsTo: { secret: 'private' },
      dependsOn: [{ name: 'private' }],
    }
    const stack = await demo.build('naming', {
      ...fields,
      spec: fields,
      metadata: { name: 'private', namespace: 'other' },
      parametersFrom: [{ secretRef: { name: 'private' } }],
      template: template({
        parameters: { given: { type: 'json' } },
        outputs: { file: { value: { get_file: 'file' } }, given: { value: { get_param: 'given' } } },
      }),
      files: { file: reference },
      parameters: { given: reference },
    })
    const { file, given } = outputsOf((await demo.get(stack)).stack)
    expect([JSON.parse(file), given]).toEqual([reference, reference])
    expect(JSON.stringify((await site.stored.heatStack('demo', 'naming')).spec)).not.toContain('private')

    for (const name of ['private', '..%252Fsecrets%252Fprivate', 'naming%3Fwatch=1', 'naming,a=b']) {
      // Looking for a config or a deployment opens every stack, so only the plain name is tried there.
      const software = name === 'private' ? ['/software_configs', '/software_deployments'] : []
      for (const path of ['/stacks', '/stacks/naming', ...software])
        for (const method of ['GET', 'DELETE'])
          expect.soft((await demo.send(method, `${path}/${name}`)).status, `${path}/${name}`).toBe(404)
    }
    const admin = await site.user('admin', site.allProjects)
    expect((await admin.with({ projectId: 'chosen' }).send('POST', '/software_configs', {})).status).toBe(403)
    expect(await site.cluster.get('namespace', 'heat-chosen')).toBeUndefined()
  })

  test("the project's other HeatStacks are listed, read-only and masked", async ({ site }) => {
    const demo = await site.user('demo')
    const namespace = new Namespace(site.cluster.kubeconfig, 'demo')
    const inline = JSON.stringify(network('declared').template)
    await namespace.apply(
      secret('openstack', { 'clouds.yaml': site.simulator.cloudsYaml }),
      secret('values', { password: 'declared-password' }),
      heatStack('declared', {
        template: { inline: JSON.stringify(HIDDEN) },
        parametersFrom: [{ name: 'password', secretKeyRef: { name: 'values', key: 'password' } }],
      }),
      heatStack('foreign', { template: { inline }, cloud: { ...CLOUD, name: 'other' } }),
    )
    await namespace.kubectl(['wait', '--for=condition=Ready', '--timeout=90s', 'hs/declared', 'hs/foreign'])
    const listed = async () => (await demo.get('/stacks?name=declared&name=foreign')).stacks
    await expect.poll(listed, PATIENCE).toMatchObject([{ stack_name: 'declared', stack_status: 'CREATE_COMPLETE' }])
    for (const client of [demo, await site.user('other')])
      expect((await client.send('GET', '/stacks/foreign')).status).toBe(404)

    const [{ id }] = await listed()
    const before = await site.stored.heatStack('demo', 'declared')
    const { stack } = await demo.get(`/stacks/declared/${id}`)
    expect([stack.parameters.password, outputsOf(stack)]).toEqual(['******', { password: '******', random: '******' }])
    for (const { method, path } of ROUTES.filter((route) => route.path.startsWith('/stacks/:name/:id'))) {
      const parts: Record<string, string> = { name: 'declared', id, resource: 'held', output: 'password' }
      const filled = path.replaceAll(/:(\w+)/g, (_, name) => parts[name] ?? randomUUID())
      const body = path.endsWith('/actions') ? { check: null } : { mark_unhealthy: true }
      const { status, text } = await demo.send(method, filled, method === 'GET' ? undefined : body)
      expect
        .soft(`${status} ${text}`, `${method} ${path}`)
        .toMatch(method === 'GET' ? /^(200|403|404)/ : /^403 .*read-only/)
      expect.soft(text, path).not.toContain('declared-password')
    }
    expect((await demo.send('POST', '/stacks', { stack_name: 'Declared', ...network('twin') })).status).toBe(409)
    expect((await demo.send('POST', '/stacks', { stack_name: 'foreign', ...network('twin') })).status).toBe(409)
    expect((await site.stored.heatStack('demo', 'declared')).metadata).toMatchObject({
      generation: 1,
      uid: before.metadata.uid,
    })
  })

  test("a record of a deleted stack counts only in its project's namespace", async ({ site }) => {
    const record = {
      projectId: DEMO.projectId,
      id: randomUUID(),
      name: 'forged',
      description: '',
      tags: [],
      disableRollback: true,
    }
    const metadata = {
      name: `heatstack-deleted-${record.id}`,
      namespace: 'other',
      labels: { 'heatstack.dev/api': 'deleted-stack' },
    }
    const data = { stack: JSON.stringify({ ...record, deletedAt: Date.now() }) }
    await site.cluster.apply({ apiVersion: 'v1', kind: 'ConfigMap', metadata, data })
    for (const client of [await site.user('other'), await site.user('admin', site.allProjects)])
      expect(await client.get('/stacks?show_deleted=true&name=forged')).toEqual({ stacks: [] })
  })

  test('tokens, passwords and hidden values are in no log, HeatStack, Event, ConfigMap or metadata', async ({
    site,
  }) => {
    const demo = (await site.user('demo')).with({ headers: { 'x-auth-user': 'demo', 'x-auth-key': 'canary-key' } })
    const stack = await demo.build('hidden', { template: HIDDEN, parameters: { password: 'canary-first' } })
    const { stack: shown } = await demo.get(`${stack}?canary-query`)
    const { password, random } = outputsOf(shown)
    expect([shown.parameters.password, password, random]).toEqual([
      '******',
      'canary-first',
      expect.stringMatching(/^\w{32}$/),
    ])

    const refusal = await demo.send('PATCH', stack, { parameters: { password: 'canary-long'.repeat(9) } })
    expect([refusal.status, refusal.text]).toEqual([400, expect.not.stringContaining('canary')])
    await demo.send('PATCH', stack, '{"parameters": {"password": "canary-cut')
    await demo.with({ token: 'canary-token' }).send('GET', '/stacks')
    await demo.send('GET', '/canary-path/%zz')

    // This update fails in the cloud, with a message that quotes the hidden value.
    const stop = site.simulator.intercept(({ method, path, body }) =>
      method === 'POST' && path === 'networks'
        ? { answer: 400, message: `Invalid input: ${JSON.stringify(body)}` }
        : undefined,
    )
    const net = { type: 'OS::Neutron::Net', properties: { name: { get_param: 'password' } } }
    await demo.call('PUT', stack, {
      template: template({
        parameters: { password: { type: 'string', hidden: true, default: 'canary-default' } },
        resources: { net },
      }),
      environment: { parameters: { password: 'canary-second' } },
      files: { 'unused.txt': 'canary-file' },
    })
    const { stack_status_reason: reason } = await demo.until(stack, 'UPDATE_FAILED').finally(stop)
    expect(reason).toContain('Invalid input')
    await demo.call('POST', '/software_configs', { name: 'script', config: 'canary-script' })
    const events = async () => JSON.stringify(await site.stored.list('events', 'demo'))
    await expect.poll(events, PATIENCE).toContain('Invalid input')

    const { stored, simulator } = site
    const visible = JSON.stringify([
      await stored.list('heatstacks'),
      await stored.list('configmaps'),
      (await stored.list('secrets')).map(({ metadata }) => metadata),
    ])
    const tokens = simulator.requests.flatMap(({ headers }) => headers['x-auth-token'] ?? [])
    const secrets = new Set([
      'canary',
      random,
      ...tokens,
      ...simulator.applicationCredentials().map((each) => each.secret),
    ])
    const everything = site.logs() + visible + (await events())
    const leaks = [...secrets].filter((each) => everything.includes(each))
    expect(
      leaks.map((each) => everything.slice(everything.indexOf(each) - 150, everything.indexOf(each) + 50)),
    ).toEqual([])
    expect(site.logs()).toContain('"route":"/v1/:project/stacks"')
    expect(JSON.stringify(await stored.list('secrets', 'demo'))).not.toContain(
      Buffer.from(demo.options.token!).toString('base64'),
    )
  })
}
