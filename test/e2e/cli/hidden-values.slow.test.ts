import { describe, expect } from 'vitest'
import { endToEnd, heatStack, hot, type Site } from '../harness.ts'
import { userOf } from '../user.ts'

const test = endToEnd({ sites: 6 })

const hidden = (type: string, fallback: unknown) => ({ type, hidden: true, default: fallback })
const OUTPUTS = ['password', 'keys', 'size']

const FILES = {
  't.yaml': hot({
    parameters: {
      password: hidden('string', 'none'),
      keys: hidden('comma_delimited_list', ''),
      size: { type: 'number', default: 1 },
    },
    resources: {
      child: { type: 'child.yaml' },
      held: { type: 'OS::Heat::TestResource', properties: { value: { get_param: 'password' } } },
    },
    outputs: {
      ...Object.fromEntries(OUTPUTS.map((name) => [name, { value: { get_param: name } }])),
      token: { value: { get_attr: ['child', 'token'] } },
    },
  }),
  'child.yaml': hot({
    parameters: { token: hidden('string', 'none') },
    outputs: { token: { value: { get_param: 'token' } } },
  }),
  'prod.yaml': `# was planted-old
parameters: {password: planted-env, size: 2.0, keys: ['planted,a']}
parameter_defaults: {token: planted-token}`,
  'more.yaml': 'parameters: {keys: [planted-b]}\nparameter_merge_strategies: {keys: merge}',
  'wrong.yaml': '\n\nparameters:\n  password: planted-env\n  size: large\n',
}

const stored = (site: Site) => site.list('secrets', '-l', 'heatstack.dev/hidden-values-of')

async function outputs(site: Site) {
  await site.patch('s', { spec: { outputsTo: { secret: 'out' } } })
  await site.until('s', 'Succeeded')
  const { data } = await site.get('secret', 'out')
  expect(JSON.stringify(site.history)).not.toContain('planted')
  return Object.fromEntries(Object.entries<string>(data).map(([key, text]) => [key, atob(text)]))
}

describe.concurrent('hidden values', () => {
  test('go in a Secret, which an update keeps, replaces and removes', async ({ site }) => {
    const { heat, ok, json } = userOf(site, FILES)
    const keys = '--parameter keys=planted-a --parameter keys=planted-b'
    await ok(`create s -t t.yaml --parameter password=planted-1 ${keys} --wait`)
    expect(await outputs(site)).toMatchObject({ password: 'planted-1', keys: '["planted-a", "planted-b"]' })
    const first = await stored(site)
    expect(await ok(`update s -t t.yaml ${keys} --parameter password=planted-1`)).toContain('has this spec already')
    expect(await json('plan s --existing')).toMatchObject({ inputs: [], changes: [] })
    await ok('update s --existing --parameter size=2 --wait')
    expect(await stored(site)).toEqual(first)

    const plan = await heat('plan s --existing --parameter password=planted-2')
    expect(plan).toMatchObject({ code: 2, stdout: expect.stringMatching(/input: parameter password\n.*update +held/s) })
    expect(plan.stdout).not.toContain('planted')
    await ok('update s --existing --parameter password=planted-2 --wait')
    expect(await outputs(site)).toMatchObject({ password: 'planted-2', keys: '["planted-a", "planted-b"]' })
    await ok('update s --existing --clear-parameter keys --wait')
    expect((await stored(site)).map(({ data }) => data)).toEqual([{ password: btoa('planted-2') }])
    await ok('update s -t t.yaml --wait')
    expect([(await outputs(site)).password, await stored(site)]).toEqual(['none', []])
  })

  test('are taken out of environments, which go on merging as written', async ({ site }) => {
    const { heat, ok } = userOf(site, FILES)
    expect((await heat('create s -t t.yaml -e wrong.yaml')).stderr).toContain('wrong.yaml:5:3')
    expect(await stored(site)).toEqual([])
    await ok('create s -t t.yaml -e prod.yaml --wait')
    const expected = { password: 'planted-env', keys: '["planted,a"]', size: '2.0', token: 'planted-token' }
    expect(await outputs(site)).toEqual(expected)
    expect((await site.get('hs', 's')).status.outputs.size).toBe(2)
    expect(await ok('update s --existing -e prod.yaml')).toContain('has this spec already')
    await ok('update s -t t.yaml -e more.yaml -e prod.yaml --wait')
    expect((await outputs(site)).keys).toBe('["planted-b", "planted,a"]')
  })

  test('that a spec already holds are moved out by the next update', async ({ site }) => {
    const { ok } = userOf(site)
    const files = { 'child.yaml': { inline: FILES['child.yaml'] } }
    await site.apply(
      heatStack('s', { template: { inline: FILES['t.yaml'] }, files, parameters: { password: 'old-1' } }),
    )
    await ok('update s --existing --wait --override')
    expect(JSON.stringify((await site.get('hs', 's')).spec)).not.toContain('old-1')
    expect((await outputs(site)).password).toBe('old-1')
  })

  test.for(['yaml', 'json'])('come out of manifest as a Secret, in %s', async (format, { site }) => {
    const { heat } = userOf(site, FILES)
    const { stdout, stderr } = await heat(
      `manifest s -t t.yaml -e prod.yaml --parameter password=planted-1 -o ${format}`,
    )
    expect(stderr).toContain('keep it out of Git')
    await site.kubectl(['apply', '-f', '-'], { input: stdout })
    expect(await outputs(site)).toMatchObject({ password: 'planted-1', token: 'planted-token' })
  })

  test('leave nothing behind when the user may not store them, or the stack', async ({ site }) => {
    const { as } = userOf(site, FILES)
    for (const resource of ['heatstacks', 'secrets']) {
      await site.kubectl(['create', 'serviceaccount', resource])
      await site.kubectl(['create', 'role', resource, '--verb=get,create,delete', `--resource=${resource}`])
      const account = `--serviceaccount=${site.name}:${resource}`
      await site.kubectl(['create', 'rolebinding', resource, `--role=${resource}`, account])
    }
    await site.kubectl(['create', 'role', 'reader', '--verb=get', '--resource=heatstacks'])
    await site.kubectl(['create', 'rolebinding', 'reader', '--role=reader', `--serviceaccount=${site.name}:secrets`])
    const create = async (account: string) =>
      as(await site.kubeconfigFor(site.name, account))('create s -t t.yaml --parameter password=planted-1')
    expect(await create('heatstacks')).toMatchObject({ code: 1, stderr: expect.stringContaining('--secret-parameter') })
    expect(await create('secrets')).toMatchObject({ code: 1, stderr: expect.stringContaining('cannot create') })
    expect([await site.get('hs', 's'), await stored(site)]).toEqual([undefined, []])
  })
})
