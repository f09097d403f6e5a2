import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { loadAll } from 'js-yaml'
import { describe, expect } from 'vitest'
import { inTerminal } from '../../unit/cli/terminal.ts'
import { api, testCloud } from '../../../testbed/cloud/cloud.ts'
import type { KubeObject } from '../../../testbed/cluster/kubernetes.ts'
import { CLOUD, credentials, endToEnd, heatStack, hot, type Site } from '../harness.ts'
import { userOf } from '../user.ts'

const test = endToEnd({ sites: 12 })

const FLUX = { labels: { 'kustomize.toolkit.fluxcd.io/name': 'apps' } }
const volume = { type: 'OS::Cinder::Volume', properties: { size: 1 } }
const withDisk = (name = 'disk') => hot({ resources: { [name]: volume } })
const idOf = ({ status }: KubeObject, path: string): string =>
  status.resources.find((row: KubeObject) => row.path === path).physicalId

async function shown(id: string) {
  const volumes = await api((await testCloud()).cloud, 'volume').list(['volumes', 'detail'], 'volumes')
  return volumes.find((each) => each.id === id)
}

async function build(site: Site, spec: object = {}, metadata: object = {}) {
  await site.apply(credentials(), heatStack('s', { cloud: CLOUD, template: { inline: withDisk() }, ...spec }, metadata))
  return idOf(await site.until('s', 'Succeeded'), 'disk')
}

async function prune(site: Site) {
  const id = await build(site, {}, FLUX)
  await site.kubectl(['delete', 'hs', 's', '--timeout=90s'])
  return id
}

async function viewerOf(site: Site) {
  await site.kubectl(['create', 'serviceaccount', 'viewer'])
  await site.kubectl(['create', 'role', 'viewer', '--verb=get,list,patch,delete', '--resource=heatstacks'])
  await site.kubectl(['create', 'rolebinding', 'viewer', '--role=viewer', `--serviceaccount=${site.name}:viewer`])
  return userOf(site).as(await site.kubeconfigFor(site.name, 'viewer'))
}

describe.concurrent('a plan that loses data', () => {
  test('is the same in plan and in status, and update says that it waits', async ({ site }) => {
    const { heat, ok } = userOf(site, { 'renamed.yaml': withDisk('data') })
    const id = await build(site)
    const plan = JSON.parse((await heat('plan s -t renamed.yaml -o json')).stdout)
    const updated = await heat('update s -t renamed.yaml')
    const { status } = await site.until('s', 'AwaitingApproval')
    expect(plan).toMatchObject({ needsApproval: true, changes: status.plan.changes.toReversed() })
    expect(updated.stdout).toContain(`DATA LOSS: what is stored on ${id} is destroyed`)
    expect(updated.stderr).toContain(
      `not changed until this plan is approved: kubectl heat approve s ${status.plan.id}`,
    )
    expect((await heat('approve s')).stderr).toContain(`DATA LOSS: disk (OS::Cinder::Volume ${id})`)
    expect(await ok('diagnose s')).toMatch(new RegExp(`DATA LOSS.*\\n.*${id}`))
    expect(await shown(id)).toBeDefined()
    expect(await ok('update s -t renamed.yaml --yes --wait')).toMatch(/is approved.*UPDATE_COMPLETE\n$/s)
    expect(await shown(id)).toBeUndefined()

    const rollback = await heat('rollback s --yes')
    expect(rollback).toMatchObject({
      stdout: expect.stringContaining('DATA LOSS'),
      stderr: expect.stringContaining('approve'),
    })
    await site.until('s', 'AwaitingApproval')
  })

  test('is asked about once on a terminal, before the spec changes', async ({ site }) => {
    const { cwd } = userOf(site, { 'renamed.yaml': withDisk('data') })
    const id = await build(site)
    const update = async (answer: string) => {
      const args = ['update', 's', '-t', 'renamed.yaml', '--wait', '-n', site.name]
      const terminal = await inTerminal(args, { cwd, env: { KUBECONFIG: site.kubeconfig } })
      await terminal.answer(`DATA LOSS: disk (OS::Cinder::Volume ${id}). [y/N]`, `${answer}\r`)
      return (await terminal.ended).code
    }
    expect([await update('n'), (await site.get('hs', 's')).metadata.generation]).toEqual([1, 1])
    expect([await update('y'), await shown(id)]).toEqual([0, undefined])
  })
})

describe.concurrent('delete', () => {
  test('names the data, and destroys a stack that GitOps tracks', async ({ site }) => {
    const { heat, ok } = userOf(site)
    const id = await build(site, { requireApproval: 'DataLoss' }, FLUX)
    expect((await heat('delete s')).stderr).toContain(`DATA LOSS: disk (OS::Cinder::Volume ${id}). Flux tracks it`)
    expect((await site.get('hs', 's')).spec.deletionPolicy).toBeUndefined()
    await ok('delete s --yes --wait')
    expect([await shown(id), await site.state()]).toEqual([undefined, []])
  })

  test.for([{ deletionPolicy: 'Abandon' }, { dryRun: true }])(
    'keeps the resources under %j',
    async (spec, { site }) => {
      const { heat, json } = userOf(site)
      const id = await build(site)
      await site.patch('s', { spec })
      expect(await heat('delete s --yes --wait')).toMatchObject({
        code: 0,
        stderr: expect.stringContaining('stay in the cloud'),
      })
      expect(await shown(id)).toBeDefined()
      expect(await json('list')).toMatchObject([{ name: 's', state: 'Abandoned' }])
    },
  )
})

describe.concurrent('an abandoned stack', () => {
  test('is listed, planned for, and destroyed with its saved credentials', async ({ site }) => {
    const { heat, ok } = userOf(site, { 'same.yaml': withDisk(), 'renamed.yaml': withDisk('data') })
    const id = await prune(site)
    expect(await ok('list')).toMatch(/\ns +Abandoned/)
    expect(await (await viewerOf(site))('list')).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('no stacks'),
    })
    expect((await heat('show s')).stderr).toContain('s is abandoned')
    const cloud = '--cloud-secret openstack --cloud demo'
    expect(await ok(`plan s -t same.yaml ${cloud}`)).toContain('No resource changes')
    expect((await heat(`plan s -t renamed.yaml ${cloud}`)).stdout).toContain('It needs approval')

    await site.kubectl(['delete', 'secret', 'openstack'])
    expect((await heat('delete s')).stderr).toContain(`abandoned stack s are destroyed. DATA LOSS: disk`)
    expect(await site.get('hs', 's')).toBeUndefined()
    await ok('delete s --yes --wait')
    expect([await shown(id), await site.state(), await site.get('hs', 's')]).toEqual([undefined, [], undefined])
  })

  test('loses nothing to a command that was interrupted, which can be given again', async ({ site }) => {
    const { heat, ok, json } = userOf(site, { 't.yaml': withDisk() })
    const id = await prune(site)
    const interrupted = async (steps: number) => {
      const spec = { template: { inline: '' }, paused: true, deletionPolicy: 'Abandon' } as const
      await site.apply(heatStack('s', spec, { annotations: { 'heatstack.dev/placeholder': 'true' } }))
      if (steps > 1) {
        await site.request('s', 'claim', (await site.get('hs', 's')).metadata.uid)
        await site.kubectl(['wait', 'hs/s', '--for=jsonpath={.status.requests.claim.result}=Accepted', '--timeout=90s'])
        await site.patch('s', { spec: { deletionPolicy: 'Delete' } })
      }
      if (steps > 2) await site.kubectl(['delete', 'hs', 's', '--wait=false'])
    }
    for (const steps of [1, 2, 3]) {
      await interrupted(steps)
      expect(await ok('abandon s --yes --wait')).toContain(id)
      expect(await json('list')).toMatchObject([{ state: 'Abandoned' }])
      expect(await shown(id)).toBeDefined()
    }
    await interrupted(3)
    expect((await heat('create s -t t.yaml')).stderr).toContain('was interrupted')
    await ok('delete s --yes --wait --cloud-secret openstack --cloud demo')
    expect([await shown(id), await site.state()]).toEqual([undefined, []])
  })

  test('is forgotten: its markers and its state go', async ({ site }) => {
    const id = await prune(site)
    expect(JSON.stringify(await shown(id))).toContain('heatstack:')
    expect(await userOf(site).ok('abandon s --forget --yes --wait')).toMatch(new RegExp(`disk: '?${id}`))
    expect(JSON.stringify(await shown(id))).not.toContain('heatstack:')
    expect([await site.state(), await site.get('hs', 's')]).toEqual([[], undefined])
  })
})

describe.concurrent('abandon', () => {
  const random = { type: 'OS::Heat::RandomString' }
  const inline = hot({
    resources: {
      password: random,
      key: { type: 'OS::Nova::KeyPair', properties: { name: { get_resource: 'password' }, save_private_key: true } },
      pool: { type: 'OS::Heat::AutoScalingGroup', properties: { min_size: 2, max_size: 3, resource: random } },
      group: {
        type: 'OS::Heat::ResourceGroup',
        properties: { count: 2, resource_def: random, removal_policies: [{ resource_list: ['0'] }] },
      },
    },
    outputs: {
      password: { value: { get_resource: 'password' } },
      key: { value: { get_attr: ['key', 'private_key'] } },
      pool: { value: { get_attr: ['pool', 'outputs', 'value'] } },
      group: { value: { get_attr: ['group', 'attributes', 'value'] } },
      id: { value: { get_param: 'OS::stack_id' } },
    },
  })
  const spec = { cloud: CLOUD, template: { inline }, outputsTo: { secret: 'out' } }

  test('prints true ids and the generated values, from which the same stack is made', async ({ site }) => {
    const { cwd, ok } = userOf(site)
    await site.apply(credentials(), heatStack('s', spec))
    await site.until('s', 'Succeeded')
    const before = (await site.get('secret', 'out')).data
    const blind = await (await viewerOf(site))('abandon s --yes')
    expect(blind).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining('cannot all be listed') })

    await ok('abandon s --forget --yes --wait --output-file adopt.yaml')
    const [secret, block] = loadAll(readFileSync(join(cwd, 'adopt.yaml'), 'utf8')) as KubeObject[]
    expect(block.adopt.resources).toEqual({ key: atob(before.password) })
    expect(await site.state()).toEqual([])
    await site.apply(secret, heatStack('other', { ...spec, ...block }))
    await site.until('other', 'Succeeded')
    expect((await site.get('secret', 'out')).data).toEqual(before)
  })

  test('keeps the hidden values for as long as the state', async ({ site }) => {
    const template = hot({ parameters: { password: { type: 'string', hidden: true } }, resources: { token: random } })
    const { ok } = userOf(site, { 't.yaml': template })
    const stored = () => site.list('secrets', '-l', 'heatstack.dev/hidden-values-of')
    await ok('create s -t t.yaml --parameter password=first --wait')
    await ok('abandon s --yes --wait')
    expect(await stored()).toHaveLength(1)
    await ok('create s -t t.yaml --parameter password=second --wait')
    await site.kubectl(['delete', 'hs', 's', '--timeout=90s'])
    expect(await stored()).toEqual([])
  })
})

test('diagnose offers claim and start-over to a stack that has lost its state', async ({ site }) => {
  const id = await build(site)
  await site.kubectl(['delete', 'hs', 's', '--cascade=orphan', '--timeout=90s'])
  await site.kubectl(['delete', 'secrets', '-l', 'heatstack.dev/state-of', '--timeout=90s'])
  const { heat, json } = userOf(site, { 't.yaml': withDisk() })
  expect((await heat('plan s -t t.yaml --cloud-secret openstack --cloud demo')).stdout).toContain(id)
  await site.apply(heatStack('s', { cloud: CLOUD, template: { inline: withDisk() } }))
  const { metadata } = await site.until('s', 'StateLost')
  const commands = (await json('diagnose s')).waysOut.flatMap((way: KubeObject) => way.commands)
  const annotations = ['claim', 'start-over'].map((name) => `heatstack.dev/${name}=${metadata.uid}`)
  expect(commands).toEqual(annotations.map((annotation) => expect.stringContaining(annotation)))
})

test('export leaves out an object that a stack holds, even without a marker', async ({ site }) => {
  const neutron = api((await testCloud()).cloud, 'network')
  const held = await site.buildNetwork()
  await neutron.put(['networks', held], { network: { description: '' } })
  await neutron.post(['networks'], { network: { name: site.name } })
  const { spec } = await userOf(site).json('export all --cloud demo')
  const exported = (await site.networks()).filter((id) => Object.values(spec.adopt.resources).includes(id))
  expect(exported).toEqual([expect.not.stringContaining(held)])
})
