import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { load } from 'js-yaml'
import { describe, expect, vi } from 'vitest'
import { builtPlugin, runPlugin } from '../../unit/cli/built.ts'
import { inTerminal } from '../../unit/cli/terminal.ts'
import { Daemon, freePort } from '../../../testbed/process/process.ts'
import { credentials, endToEnd, heatStack, hot, PATIENCE, secret } from '../harness.ts'
import { userOf } from '../user.ts'

const signals = `127.0.0.1:${await freePort()}`
vi.stubEnv('HEATSTACK_SIGNAL_ADDRESS', signals).stubEnv('HEATSTACK_SIGNAL_URL', `http://${signals}`)
const test = endToEnd({ sites: 7 })

const PASSWORD = 'correct-horse-battery'
const tested = (properties: object, more: object = {}) => ({ type: 'OS::Heat::TestResource', properties, ...more })

const SHOP = {
  'shop.yaml': hot({
    parameters: {
      cidr: { type: 'string' },
      size: { type: 'number', default: 1 },
      password: { type: 'string', hidden: true },
    },
    resources: {
      net: { type: 'OS::Neutron::Net' },
      subnet: {
        type: 'OS::Neutron::Subnet',
        properties: { network: { get_resource: 'net' }, cidr: { get_param: 'cidr' } },
      },
      disk: { type: 'OS::Cinder::Volume', properties: { size: { get_param: 'size' } } },
      app: { type: 'app.yaml', depends_on: 'subnet', properties: { password: { get_param: 'password' } } },
    },
    outputs: { net: { value: { get_resource: 'net' } }, password: { value: { get_param: 'password' } } },
  }),
  'app.yaml': hot({
    parameters: { password: { type: 'string' } },
    resources: {
      login: tested({ value: { get_param: 'password' } }),
      script: tested({ value: { get_file: 'boot.sh' } }),
    },
  }),
  'boot.sh': 'echo one\n',
  'empty.yaml': hot({}),
}

const FRAGILE = `heat_template_version: 2021-04-16
parameters:
  fail: {type: boolean, default: false}
  value: {type: string, default: one}
  seconds: {type: number, default: 0}
resources:
  first:
    type: OS::Heat::TestResource
    properties:
      fail: {get_param: fail}
      value: {get_param: value}
      action_wait_secs: {update: {get_param: seconds}}
  second: {type: OS::Heat::TestResource, depends_on: first}
`

describe.concurrent('kubectl heat', () => {
  test('creates, shows, plans, updates and deletes a nested stack, and never shows its secret', async ({ site }) => {
    const { cwd, as, heat, ok, json } = userOf(site, SHOP)
    await site.apply(credentials(), secret('db', { password: PASSWORD }))
    const input = '-t shop.yaml --parameter cidr=10.1.0.0/24 --secret-parameter password=db/password'
    const cloud = '--cloud-secret openstack --cloud demo'
    const [dry, cloudless] = await Promise.all([
      ok(`create shop ${input} ${cloud} --dry-run`),
      heat(`create shop ${input}`),
    ])
    expect(dry).toContain('Plan: 5 to create.')
    expect(cloudless).toMatchObject({ code: 1, stderr: expect.stringContaining('--cloud-secret') })
    expect(await site.get('hs', 'shop')).toBeUndefined()

    expect(await ok(`create shop ${input} ${cloud} --timeout 5 --wait`)).toMatch(
      /\[app\/login\] CREATE_COMPLETE.*shop CREATE_COMPLETE\n$/s,
    )
    const { status, spec } = await site.until('shop', 'Succeeded')
    expect(spec.timeout).toBe('5m')
    const versions = async () => (await site.state()).map(({ metadata }) => metadata.resourceVersion)
    const before = await versions()
    writeFileSync(join(cwd, 'boot.sh'), 'echo two\n')
    await site.kubectl(['create', 'serviceaccount', 'viewer'])
    await site.kubectl(['create', 'role', 'viewer', '--verb=get,list', '--resource=heatstacks'])
    await site.kubectl(['create', 'rolebinding', 'viewer', '--role=viewer', `--serviceaccount=${site.name}:viewer`])
    const viewer = as(await site.kubeconfigFor(site.name, 'viewer'))

    const seen = await Promise.all([
      json('resource list shop --nested-depth 1'),
      json('resource show shop app/login'),
      json('show shop'),
      ok('list --nested -A'),
      ok('output list shop'),
      ok('output show shop net'),
      ok('template show shop --file app.yaml'),
      ok('tree shop'),
      ok('graph shop -o dot'),
      json('timeline shop'),
      ok('event list shop --resource app --limit 1'),
      heat('plan shop --existing -o json'),
      heat('plan shop --existing -t shop.yaml --parameter cidr=10.2.0.0/24 --parameter size=2'),
      heat('plan shop -t empty.yaml --clear-parameter password'),
      viewer('resource list shop'),
      viewer('plan shop --existing --parameter size=3'),
      heat('show shpo'),
    ])
    const [rows, login, shown, listed, outputs, net, template, tree, graph, timeline, event, ...rest] = seen
    const [same, changed, emptied, partial, blind, typo] = rest
    expect(JSON.stringify(seen)).not.toContain(PASSWORD)
    expect(rows).toHaveLength(6)
    expect(rows).toEqual(expect.arrayContaining(status.resources))
    expect(login).toMatchObject({ status: 'CREATE_COMPLETE', properties: { value: '******' } })
    expect(shown).toMatchObject({ state: 'Succeeded', parameters: { cidr: '10.1.0.0/24', password: '******' } })
    expect(listed).toMatch(new RegExp(`${site.name} +shop/app +CREATE_COMPLETE`))
    expect(outputs).toMatch(/password +\*{6}/)
    expect(net).toBe(`${status.outputs.net}\n`)
    expect(template).toBe(SHOP['app.yaml'])
    expect(tree).toMatch(/├─ app .*\n│ {2}├─ login +CREATE_COMPLETE/)
    expect(graph).toMatch(/^digraph.*n4 -> n5/s)
    expect(timeline.resources).toHaveLength(6)
    expect(timeline.criticalPath.length).toBeGreaterThan(0)
    expect(event).toMatch(/^\S+ \[app\] CREATE_COMPLETE\n$/)
    expect([same.code, JSON.parse(same.stdout).changes]).toEqual([0, []])
    expect(changed.code).toBe(3)
    expect(changed.stdout).toMatch(/- echo one\n +\+ echo two/)
    expect(changed.stdout).toMatch(/size: 1 -> 2\n +IRREVERSIBLE/)
    expect(changed.stdout).toMatch(/REPLACE subnet.*cidr: 10.1.0.0\/24 -> 10.2.0.0\/24 \(forces the replacement\)/s)
    expect(emptied.stdout).toMatch(/DELETE +disk .*\n +DATA LOSS/)
    expect(partial).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('subnet'),
      stderr: expect.stringContaining('may not read the state'),
    })
    expect(blind).toMatchObject({ code: 4, stdout: expect.stringMatching(/parameter size.*may not read the state/s) })
    expect(typo).toMatchObject({ code: 1, stderr: expect.stringContaining('Did you mean "shop"?') })
    expect(await versions()).toEqual(before)

    expect(await ok('update shop --existing --parameter size=2 --wait')).toMatch(/shop UPDATE_COMPLETE\n$/)
    expect((await site.get('hs', 'shop')).spec).toEqual({ ...spec, parameters: { cidr: '10.1.0.0/24', size: '2' } })
    expect(await heat('delete shop')).toMatchObject({ code: 1, stderr: expect.stringContaining('--yes') })
    expect((await site.get('hs', 'shop')).metadata.deletionTimestamp).toBeUndefined()
    expect(await ok('delete shop --yes --wait')).toMatch(/shop is gone\n$/)
    expect(await site.get('hs', 'shop')).toBeUndefined()
  })

  test('explains a failure, and gets out of it', async ({ site }) => {
    const { heat, ok, json } = userOf(site, { 't.yaml': FRAGILE })
    const failed = await heat('create s -t t.yaml --parameter fail=true --wait')
    expect(failed).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/CREATE_FAILED: first.*kubectl heat diagnose s/s),
    })
    const [diagnosis, markdown, failures, graph, invalid] = await Promise.all([
      json('diagnose s'),
      ok('diagnose s -o markdown'),
      json('failures list s'),
      ok('graph s'),
      heat('update s --existing --parameter fial=false'),
    ])
    expect(diagnosis).toMatchObject({ cause: { path: 'first', excerpt: { file: 't.yaml' } }, neverStarted: ['second'] })
    expect(markdown).toMatch(/## Root cause.*\*\*Dangerous:\*\*/s)
    expect(failures).toMatchObject([{ path: 'first', status: 'CREATE_FAILED' }])
    expect(graph).toMatch(/class n0 failed.*class n1 absent.*n0 --> n1/s)
    expect(invalid).toMatchObject({ code: 1, stderr: expect.stringContaining('fial') })
    expect(await heat('retry s --wait')).toMatchObject({ code: 1, stdout: expect.stringContaining('Accepted') })
    await ok('update s -t t.yaml --wait')

    await ok('update s --existing --parameter value=two --parameter seconds=-1')
    const waits = [{ path: 'first', since: expect.any(String) }]
    await vi.waitFor(async () => expect(await json('diagnose s')).toMatchObject({ waits }), PATIENCE)
    await ok('cancel s --wait')
    await site.until('s', 'Cancelled')
    expect(await ok('rollback s --yes --wait')).toMatch(/s ROLLBACK_COMPLETE\n$/)
  })

  test('suspends, resumes, snapshots and repairs a stack', async ({ site }) => {
    const { heat, ok, json } = userOf(site)
    await site.apply(heatStack('s', { template: { inline: FRAGILE } }))
    const idOf = ({ status }: Awaited<ReturnType<typeof site.until>>) =>
      status.resources.find(({ path }: { path: string }) => path === 'first').physicalId
    const id = idOf(await site.until('s', 'Succeeded'))
    expect(await ok('suspend s --wait')).toMatch(/s SUSPEND_COMPLETE\n$/)
    expect(await ok('resume s --wait')).toMatch(/s RESUME_COMPLETE\n$/)
    await ok('snapshot create s --name before --wait')
    expect(await Promise.all([json('snapshot list s'), json('snapshot show s before')])).toMatchObject([
      [{ name: 'before', status: 'COMPLETE' }],
      { name: 'before', resources: [] },
    ])
    expect(await ok('snapshot restore s before --yes --wait')).toMatch(/s RESTORE_COMPLETE\n$/)
    await ok('snapshot delete s before --yes --wait')
    await ok('resource mark unhealthy s first --yes --wait')
    const mended = await site.until('s', 'Succeeded')
    expect([idOf(mended) === id, mended.status.snapshots]).toEqual([false, undefined])
    const refused = await heat('resource mark unhealthy s frist --reset')
    expect(refused).toMatchObject({ code: 1, stderr: expect.stringMatching(/mark-healthy was refused.*"first"/) })
  })

  test('passes an approval, a hook and a wait condition, while it follows the events', async ({ site }) => {
    const { heat, ok, json } = userOf(site)
    const inline = hot({
      resources: {
        handle: { type: 'OS::Heat::WaitConditionHandle' },
        wait: { type: 'OS::Heat::WaitCondition', properties: { handle: { get_resource: 'handle' }, timeout: 600 } },
      },
      outputs: { data: { value: { get_attr: ['wait', 'data'] } } },
    })
    const environments = [{ inline: 'resource_registry: {resources: {wait: {hooks: pre-create}}}' }]
    await site.apply(heatStack('s', { template: { inline }, environments, requireApproval: 'Always' }))
    await site.until('s', 'AwaitingApproval')
    const follower = new Daemon(
      process.execPath,
      [await builtPlugin(), 'event', 'list', 's', '--follow', '-n', site.name],
      {
        KUBECONFIG: site.kubeconfig,
      },
    )
    expect(await heat('approve s --yes --wait')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('AwaitingHook'),
    })
    expect(await json('hook poll s')).toEqual([{ path: 'wait', hook: 'pre-create' }])
    await ok('hook clear s w* --pre-create')
    const [wrong] = await Promise.all([
      heat('resource signal s wait'),
      ok('resource signal s handle --data', '{"status": "SUCCESS", "data": "hello"}'),
    ])
    expect(wrong).toMatchObject({ code: 1, stderr: expect.stringContaining('signal its handle') })
    expect((await site.until('s', 'Succeeded')).status.outputs.data).toContain('hello')
    await vi.waitFor(() => expect(follower.logs()).toContain('[s] CREATE_COMPLETE'), PATIENCE)
    await ok('delete s --force --yes --wait')
    expect(await follower.exited).toMatchObject({ code: 0 })
    expect(follower.logs().match(/\[wait\] CREATE_COMPLETE/g)).toHaveLength(1)
  })

  test('logs in through a credential plugin', async ({ site }) => {
    const { cwd, as } = userOf(site)
    await site.kubectl(['create', 'serviceaccount', 'visitor'])
    const token = (await site.kubectl(['create', 'token', 'visitor'])).trim()
    const exec = { apiVersion: 'client.authentication.k8s.io/v1', command: 'cat', args: ['credential.json'] }
    const config = load(readFileSync(site.kubeconfig, 'utf8')) as { users: { name: string }[] }
    const users = config.users.map(({ name }) => ({ name, user: { exec } }))
    writeFileSync(join(cwd, 'credential.json'), JSON.stringify({ status: { token } }))
    writeFileSync(join(cwd, 'kubeconfig'), JSON.stringify({ ...config, users }))
    expect(await as('kubeconfig')('list')).toMatchObject({ code: 1, stderr: expect.stringContaining(':visitor') })
  })

  test('on a terminal, shows progress, asks before it deletes, and stays within 80 columns', async ({ site }) => {
    const { cwd } = userOf(site, { 't.yaml': FRAGILE })
    const env = { KUBECONFIG: site.kubeconfig }
    const typing = (line: string, more = {}) =>
      inTerminal([...line.split(' '), '-n', site.name], { cwd, env: { ...env, ...more } })
    const typed = async (line: string, more = {}) => (await typing(line, more)).ended
    expect(await typed('create s -t t.yaml --parameter fail=true --wait')).toMatchObject({
      code: 1,
      screen: expect.stringContaining('░░░'),
    })
    const lines = ['list', 'show s', 'tree s', 'timeline s', 'resource list s', 'event list s', 'diagnose s']
    const shown = await Promise.all(lines.map((line) => typed(line)))
    const prose = shown.flatMap(({ screen }) => screen.split('\n')).filter((line) => !line.includes('kubectl '))
    expect(prose.filter(({ length }) => length > 80)).toEqual([])
    expect(shown[0]!.raw).toContain('\x1b[31mCREATE_FAILED')
    expect((await typed('list', { NO_COLOR: '1' })).raw).not.toContain('\x1b')
    for (const [answer, code] of [
      ['n', 1],
      ['y', 0],
    ] as const) {
      const terminal = await typing('delete s --wait')
      await terminal.answer('[y/N]', `${answer}\r`)
      expect([(await terminal.ended).code, (await site.get('hs', 's')) === undefined]).toEqual([code, answer === 'y'])
    }
  })

  test('checks a stack for drift, completes its name, and abandons it', async ({ site }) => {
    const { cwd, heat, ok } = userOf(site)
    await site.buildNetwork()
    await site.deleteNetworks()
    const [drifted, completed] = await Promise.all([
      heat('check net'),
      runPlugin(['__complete', '-n', site.name, '--kubeconfig', site.kubeconfig, 'resource', 'show', 'n']),
    ])
    expect(drifted).toMatchObject({ code: 2, stdout: expect.stringMatching(/net +Missing/) })
    expect(completed.stdout).toBe('net\n:4\n')
    await site.request('net', 'mark-unhealthy', 'net@1')
    await site.until('net', 'Succeeded', ({ status }) => status.stackStatus === 'UPDATE_COMPLETE')
    await ok('abandon net --yes --wait --output-file ids.yaml')
    const [id] = await site.networks()
    expect(load(readFileSync(join(cwd, 'ids.yaml'), 'utf8'))).toEqual({ adopt: { resources: { net: id! } } })
    expect(await site.get('hs', 'net')).toBeUndefined()
  })
})
