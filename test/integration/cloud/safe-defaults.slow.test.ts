import { readFileSync } from 'node:fs'
import { describe, expect, onTestFinished, vi } from 'vitest'
import { CLOUD, credentials, endToEnd, heatStack, hot, PATIENCE, ready, type Site } from '../../e2e/harness.ts'
import { api, testCloud } from '../../../testbed/cloud/cloud.ts'
import { type KubeObject, Namespace, startCluster } from '../../../testbed/cluster/kubernetes.ts'
import { startOperator } from '../../../testbed/operator/operator.ts'
import { outputOf } from '../../../testbed/process/process.ts'
import { webServer } from '../../../testbed/cloud/web-server.ts'

const test = endToEnd({ sites: 11 })

const ARGO = { annotations: { 'argocd.argoproj.io/tracking-id': 'app:heatstack.dev/HeatStack:ns/db' } }

function template({ name }: { name: string }, resource = 'data', properties = {}) {
  return hot({
    resources: {
      [resource]: { type: 'OS::Cinder::Volume', properties: { name, size: 1, ...properties } },
      password: { type: 'OS::Heat::RandomString' },
    },
    outputs: { value: { value: { get_resource: resource } }, password: { value: { get_attr: ['password', 'value'] } } },
  })
}

function database(site: Site, spec = {}, metadata = {}, name = 'db') {
  return heatStack(
    name,
    { cloud: CLOUD, template: { inline: template(site) }, outputsTo: { secret: name }, ...spec },
    metadata,
  )
}

async function volumes({ name }: Site, cloud = 'demo') {
  const cinder = api((await testCloud(cloud)).cloud, 'volume')
  const all: KubeObject[] = await cinder.list(['volumes', 'detail'], 'volumes')
  return all.filter((volume) => volume.name === name)
}

const ids = async (site: Site, cloud?: string) => (await volumes(site, cloud)).map(({ id }) => id)
const events = async (site: Site) =>
  (await site.list('events')).map(({ type, message }) => `${type} ${message}`).join('\n')
const remove = (site: Namespace, name = 'db', ...flags: string[]) =>
  site.kubectl(['delete', 'hs', name, '--timeout=200s', ...flags])

async function build(site: Site, spec = {}, metadata = {}): Promise<string> {
  await site.apply(credentials(), database(site, spec, metadata))
  return (await site.until('db', 'Succeeded')).status.outputs.value
}

async function destroy(site: Site, name = 'db') {
  await site.patch(name, { spec: { deletionPolicy: 'Delete' } })
  await remove(site, name)
}

async function foreignVolume(site: Site): Promise<string> {
  const cinder = api((await testCloud()).cloud, 'volume')
  const { volume } = (await cinder.post(['volumes'], {
    volume: { name: site.name, size: 1, description: 'mine' },
  })) as KubeObject
  await vi.waitFor(async () => expect((await volumes(site))[0].status).toBe('available'), PATIENCE)
  return volume.id
}

describe.concurrent('under default settings', () => {
  test('no commit destroys a volume unasked, and an approved one leaves its id', async ({ expect, site, suite }) => {
    const id = await build(site)
    const { availability_zone } = (await volumes(site))[0]
    const commits = [
      hot({}),
      template(site, 'data', { image: 'cirros' }),
      template(site, 'data', { availability_zone }),
      template(site, 'renamed'),
    ]
    let stack: KubeObject
    for (const inline of commits) {
      await site.patch('db', { spec: { template: { inline } } })
      stack = await site.until('db', 'AwaitingApproval')
      expect(stack.status.plan.changes[0]).toMatchObject({ path: 'data', physicalId: id, losesData: true })
      expect([ready(stack).message, await ids(site)]).toEqual([expect.stringContaining(id), [id]])
    }
    await site.request('db', 'approve', stack.status.plan.id)
    await site.until('db', 'Succeeded')
    await expect.poll(() => events(site), PATIENCE).toContain(`data: ${id} deleted`)
    expect(suite.operator.logs()).toMatch(new RegExp(`"level":"info".*${id} deleted`))
    await remove(site)
    expect(await ids(site)).toEqual([])
  })

  test('a prune keeps the volume and the password, and the revert takes both back', async ({ expect, site }) => {
    const id = await build(site, {}, ARGO)
    const { data } = await site.get('secret', 'db')
    await remove(site, 'db', '--cascade=foreground')
    expect(await events(site)).toMatch(new RegExp(`Warning Abandoned, because .*Argo CD.*${id}`))
    expect(await site.list('secrets', '-l', 'heatstack.dev/abandoned')).toHaveLength(1)
    expect(await build(site, {}, ARGO)).toBe(id)
    expect([(await site.get('secret', 'db')).data, await ids(site)]).toEqual([data, [id]])
    await expect.poll(() => site.list('secrets', '-l', 'heatstack.dev/abandoned'), PATIENCE).toEqual([])
    await destroy(site)
    expect([await ids(site), await site.state()]).toEqual([[], []])
  })

  test('an abandoned name starts anew in another project, and finds its old state when it comes back', async ({
    site,
  }) => {
    const id = await build(site, {}, ARGO)
    await remove(site)
    expect(await build(site, { cloud: { ...CLOUD, name: 'other' } })).not.toBe(id)
    await remove(site)
    expect([await ids(site), await ids(site, 'other')]).toEqual([[id], []])
    expect(await build(site)).toBe(id)
    await remove(site)
    expect([await ids(site), await site.state()]).toEqual([[], []])
  })

  test('a delete waits where an approval is stated', async ({ site }) => {
    const id = await build(site, { requireApproval: 'DataLoss' })
    await remove(site, 'db', '--wait=false')
    const { status } = await site.until('db', 'AwaitingApproval')
    expect(await ids(site)).toEqual([id])
    await site.request('db', 'approve', status.plan.id)
    await site.waitForGone('hs', 'db')
    expect(await ids(site)).toEqual([])
  })

  test('a namespace that is deleted does not wait for that approval, and the ids are logged', async ({
    expect,
    site,
    suite,
  }) => {
    const id = await build(site, { requireApproval: 'Destructive' })
    await suite.cluster.kubectl(['delete', 'namespace', site.name, '--timeout=200s'])
    expect(suite.operator.logs()).toMatch(new RegExp(`${id}.*releasing deleted state`))
    expect(await api((await testCloud()).cloud, 'volume').delete(['volumes', id])).toBe(true)
  })

  test('two stacks that adopt one volume at once give it one owner, and forgetting leaves it as it was', async ({
    expect,
    site,
  }) => {
    const id = await foreignVolume(site)
    const adopt = { resources: { data: id } }
    await site.apply(credentials(), database(site, { adopt }), database(site, { adopt }, {}, 'second'))
    const [owner, other] = await Promise.all([site.until('db', 'Succeeded'), site.until('second', 'Invalid')])
    expect(ready(other).message).toContain(`belongs to the HeatStack ${site.name}/db`)
    await remove(site, 'second')
    expect((await volumes(site))[0].description).toMatch(/^mine \[heatstack:/)
    await site.request('db', 'forget', owner.metadata.uid)
    await remove(site)
    expect([(await volumes(site))[0].description, await site.state()]).toEqual(['mine', []])
    await api((await testCloud()).cloud, 'volume').delete(['volumes', id])
  })

  test('Correct does not put an empty volume in the place of a lost one', async ({ expect, site }) => {
    const id = await build(site, { drift: { mode: 'Correct', interval: '1s' } })
    await api((await testCloud()).cloud, 'volume').delete(['volumes', id])
    await site.until('db', 'Succeeded', ({ status }) => status.drift?.[0].kind === 'Missing')
    await site.request('db', 'check', 'again')
    const { status } = await site.until('db', 'Succeeded', (stack) => stack.status.requests?.check)
    expect([status.stackStatus, status.drift[0].reason]).toEqual(['CREATE_COMPLETE', expect.stringContaining(id)])
    await remove(site)
  })
})

test('the same manifest in a new cluster builds nothing, and after a claim the old cluster deletes nothing', async ({
  site,
}) => {
  const id = await build(site)
  const cluster = await startCluster()
  onTestFinished(() => cluster.stop())
  const operator = await startOperator({ cluster })
  onTestFinished(async () => void (await operator.kill()))
  await cluster.kubectl(['create', 'namespace', site.name])
  const fresh = new Namespace(cluster.kubeconfig, site.name)
  await fresh.apply(credentials(), database(site))
  const lost = await fresh.waitFor('hs', 'db', (stack) => ready(stack)?.reason === 'StateLost')
  expect([ready(lost).message, await ids(site)]).toEqual([expect.stringMatching(`${id}.*of password are lost`), [id]])
  await fresh.kubectl(['annotate', 'hs', 'db', `heatstack.dev/claim=${lost.metadata.uid}`])
  expect((await fresh.waitFor('hs', 'db', (stack) => ready(stack).status === 'True')).status.outputs.value).toBe(id)
  await remove(site)
  expect([await events(site), await ids(site)]).toEqual([expect.stringContaining('another stack has taken it'), [id]])
  await remove(fresh)
  expect(await ids(site)).toEqual([])
})

test('a restart applies what the URLs served, even to a plan that waits; a retry fetches them again', async ({
  site,
  suite,
}) => {
  const files = new Map([
    [
      '/main.yaml',
      hot({ resources: { db: { type: 'db.yaml' } }, outputs: { value: { value: { get_attr: ['db', 'value'] } } } }),
    ],
    ['/db.yaml', template(site)],
  ])
  let fetches = 0
  const origin = await webServer(
    ({ url = '' }, response) => void (fetches++, response.end(files.get(url))),
    onTestFinished,
  )
  const restart = async () => {
    await suite.operator.stop()
    suite.operator = await suite.start([site])
    await site.request('db', 'check', `${fetches}`)
  }
  await suite.operator.stop()
  suite.operator = await suite.start([site])
  const id = await build(site, { template: { url: `${origin}/main.yaml` }, requireApproval: 'Never' })
  files.set('/db.yaml', template(site, 'renamed'))
  await restart()
  const { status } = await site.until('db', 'Succeeded', (stack) => stack.status.requests?.check)
  expect([fetches, status.stackStatus, await ids(site)]).toEqual([2, 'CREATE_COMPLETE', [id]])

  await site.patch('db', { spec: { requireApproval: null } })
  const { plan } = (await site.until('db', 'AwaitingApproval')).status
  files.set('/db.yaml', template(site))
  await restart()
  const waiting = await site.until('db', 'AwaitingApproval', (stack) => stack.status.requests.check.value === '4')
  expect([fetches, waiting.status.plan.id]).toEqual([4, plan.id])
  await site.request('db', 'retry')
  await site.untilOutput('db', id)
  await remove(site)
})

test('--cascade=orphan abandons a stack, even if the operator is away at that moment', async ({ site, suite }) => {
  await suite.operator.stop()
  suite.operator = await suite.start([site])
  const id = await site.buildNetwork({ outputsTo: { configMap: 'out' } })
  await suite.operator.stop()
  await remove(site, 'net', '--cascade=orphan', '--wait=false')
  await site.waitFor('configmap', 'out', ({ metadata }) => !metadata.ownerReferences?.length)
  suite.operator = await suite.start([site])
  await site.waitForGone('hs', 'net')
  expect(await site.buildNetwork({ outputsTo: { configMap: 'out' } })).toBe(id)
  await remove(site, 'net')
  expect(await site.networks()).toEqual([])
})

test("the changelog's command clears the two old defaults, and no other choice", async ({ site }) => {
  const inline = 'heat_template_version: 2021-04-16\ndescription: |\n  requireApproval: Never\n'
  const stated = { requireApproval: 'Always', deletionPolicy: 'Abandon' } as const
  await site.apply(
    heatStack('old', { template: { inline }, requireApproval: 'Never', deletionPolicy: 'Delete' }),
    heatStack('chosen', { template: { inline }, ...stated }),
  )
  const [command = ''] = /^ *kubectl get heatstacks -A .*$/m.exec(readFileSync('CHANGELOG.md', 'utf8')) ?? []
  await outputOf('sh', ['-c', command.replace('-A', `-n ${site.name}`)], { env: { KUBECONFIG: site.kubeconfig } })
  const { spec } = await site.get('hs', 'old')
  expect([spec.requireApproval, spec.deletionPolicy, spec.template.inline]).toEqual([undefined, undefined, inline])
  expect((await site.get('hs', 'chosen')).spec).toMatchObject(stated)
})
