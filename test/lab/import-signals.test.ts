import { randomUUID } from 'node:crypto'
import { loadAll } from 'js-yaml'
import { expect, onTestFinished, vi } from 'vitest'
import { objectIn, objectsIn } from '../../src/openstack/http/fields.ts'
import { textOf } from '../../src/resources/common/response.ts'
import { api } from '../../testbed/cloud/cloud.ts'
import type { KubeObject } from '../../testbed/cluster/kubernetes.ts'
import { endToEnd, secret } from '../e2e/harness.ts'
import { runPlugin } from '../unit/cli/built.ts'
import { folderOf, HEAD } from '../unit/cli/plugin.ts'
import { emptyProject } from './empty-project.ts'
import { startServing } from './signals/serving.ts'

const SLOWLY = { timeout: 240_000, interval: 2000 }

const ROOT = `${HEAD}
# Heat drops this comment, so the template in Git is another revision than the imported one.
resources:
  net: {type: OS::Neutron::Net}
  subnet: {type: OS::Neutron::Subnet, properties: {network: {get_resource: net}, cidr: 10.83.0.0/24}}
  handle: {type: OS::Heat::WaitConditionHandle}
  wait: {type: OS::Heat::WaitCondition, properties: {handle: {get_resource: handle}, timeout: 600, count: 2}}
  cfn_handle: {type: AWS::CloudFormation::WaitConditionHandle}
  cfn_wait: {type: AWS::CloudFormation::WaitCondition, properties: {Handle: {get_resource: cfn_handle}, Timeout: 600}}
  swift_handle: {type: OS::Heat::SwiftSignalHandle}
  # The lab's Heat fails every OS::Heat::SwiftSignal, so this handle has none.
  server:
    type: OS::Nova::Server
    properties:
      image: cirros
      flavor: m1.tiny
      networks: [{subnet: {get_resource: subnet}}]
      user_data_format: SOFTWARE_CONFIG
      user_data: {list_join: [' ', [{get_attr: [handle, curl_cli]}, {get_resource: cfn_handle}, {get_attr: [swift_handle, curl_cli]}]]}
      metadata: {signal: {get_attr: [handle, endpoint]}}
  app: {type: app.yaml, properties: {server: {get_resource: server}}}
outputs:
  signals: {value: {list_join: [' ', [{get_attr: [wait, data]}, {get_attr: [cfn_wait, Data]}]]}}
  result: {value: {get_attr: [app, result]}}
  user_data: {value: {list_join: [' ', [{get_attr: [handle, curl_cli]}, {get_resource: cfn_handle}, {get_attr: [swift_handle, curl_cli]}]]}}
`
const APP = `${HEAD}
parameters: {server: {type: string}}
resources:
  config: {type: OS::Heat::SoftwareConfig, properties: {group: script, config: install, outputs: [{name: version}]}}
  deploy:
    type: OS::Heat::SoftwareDeployment
    properties: {config: {get_resource: config}, server: {get_param: server}, actions: [CREATE, UPDATE, DELETE]}
outputs:
  result: {value: {list_join: [' ', [{get_attr: [deploy, version]}, {get_attr: [deploy, deploy_stdout]}]]}}
`

const test = endToEnd({ sites: 1, shareOperator: false })

test('finished waits and deployments are imported as done', { timeout: 900_000 }, async ({ suite, site }) => {
  const { variables, cloud, remove } = await emptyProject(`signals-${randomUUID().slice(0, 8)}`)
  const [heat, nova] = [api(cloud, 'orchestration'), api(cloud, 'compute')]
  const body = { stack_name: 'shop', template: ROOT, files: { 'app.yaml': APP } }
  const stack = ['stacks', 'shop', textOf(objectIn((await heat.post(['stacks'], body)).stack).id)]
  onTestFinished(async () => {
    await heat.delete(stack)
    await vi.waitUntil(async () => (await heat.list(['stacks'], 'stacks')).length === 0, SLOWLY)
    await remove()
  }, SLOWLY.timeout)
  const serving = startServing(suite, site)

  // The lab's guests run nothing, so the test sends their signals.
  const reached = (name: string, status: string) =>
    vi.waitFor(async () => {
      const rows = await heat.list([...stack, 'resources'], 'resources', { query: { nested_depth: 1 } })
      const row = rows.find((each) => each.resource_name === name)
      expect(row?.resource_status).toBe(status)
      expect(row?.physical_resource_id).toBeTruthy()
      return row!
    }, SLOWLY)
  const attribute = async (name: string, key: string) =>
    textOf(objectIn(objectIn((await heat.get([...stack, 'resources', name])).resource).attributes)[key])
  for (const name of ['handle', 'cfn_handle', 'swift_handle']) await reached(name, 'CREATE_COMPLETE')
  await heat.post([...stack, 'resources', 'handle', 'signal'], { id: 'b', data: { port: 80 } })
  await heat.post([...stack, 'resources', 'handle', 'signal'], { id: 'a', data: 'up' })
  const cfnSignal = { Status: 'SUCCESS', Reason: 'ok', Data: 'booted', UniqueId: 'i-1' }
  await heat.post([...stack, 'resources', 'cfn_handle', 'signal'], cfnSignal)
  const { links } = await reached('deploy', 'CREATE_IN_PROGRESS')
  const nested = textOf(objectsIn(links).find(({ rel }) => rel === 'stack')!.href)
    .split('/')
    .slice(-2)
  const outcome = { version: '1.20', deploy_stdout: 'installed', deploy_status_code: 0 }
  await heat.post(['stacks', ...nested, 'resources', 'deploy', 'signal'], outcome)
  const shown = await vi.waitFor(async () => {
    const now = objectIn((await heat.get(stack)).stack)
    expect(now.stack_status, textOf(now.stack_status_reason)).toBe('CREATE_COMPLETE')
    return now
  }, SLOWLY)
  const inHeat = Object.fromEntries(objectsIn(shown.outputs).map((each) => [each.output_key, each.output_value]))
  expect(inHeat).toMatchObject({ result: '1.20 installed', signals: expect.stringMatching(/up.*booted/) })
  const server = textOf((await reached('server', 'CREATE_COMPLETE')).physical_resource_id)
  const events = [...stack, 'resources', 'server', 'events']
  const created = objectsIn((await heat.get(events)).events).at(-1)!
  const given = objectIn(objectIn((await heat.get([...events, textOf(created.id)])).event).resource_properties)

  const cwd = folderOf({ 'shop.yaml': ROOT, 'app.yaml': APP })
  const plugin = (...args: string[]) =>
    runPlugin([...args, '--kubeconfig', site.kubeconfig, '-n', site.name], {
      cwd,
      env: { ...variables, OS_CLOUD: undefined },
    })
  const imported = await plugin('import', 'shop')
  expect(imported.code, imported.stderr).toBe(0)
  expect(imported.stderr).toMatch(new RegExp(`still poll Heat.*\\n  server \\(${server}\\)`))
  expect(imported.stderr).toMatch(new RegExp(`Heat keeps these nested stacks.*\\n  app \\(${nested[1]}\\)`))
  expect(imported.stderr).not.toContain('drift')
  const [, manifest] = loadAll(imported.stdout) as [object, KubeObject]
  expect(JSON.stringify(manifest) + imported.stderr).not.toContain(await attribute('handle', 'token'))

  await serving
  await site.apply(secret('openstack', variables), imported.stdout)
  const adopted = await site.until('shop', 'Succeeded')
  await heat.delete([...stack, 'abandon'])
  await expect.poll(() => heat.list(['stacks'], 'stacks'), SLOWLY).toEqual([])
  const kept = await heat.list(['stacks'], 'stacks', { query: { show_nested: true } })
  expect(kept.map(({ id }) => id)).toEqual([nested[1]])

  const { stdout: fromGit } = await plugin('manifest', 'shop', '-t', 'shop.yaml', '--cloud-secret', 'openstack')
  const [inGit] = loadAll(fromGit) as [KubeObject]
  await site.apply({ ...inGit, spec: { ...inGit.spec, outputsTo: { secret: 'out' } } })
  const updated = await site.until('shop', 'Succeeded')
  expect(updated.status.revision.applied).not.toBe(adopted.status.revision.applied)
  const ids = ({ status }: KubeObject) =>
    Object.fromEntries(status.resources.map((row: KubeObject) => [row.path, row.physicalId]))
  expect(ids(updated)).toEqual({ ...ids(adopted), server })
  expect(JSON.stringify(site.history.map(({ status }) => status?.events))).not.toMatch(
    /"path":"[^"]+","status":"UPDATE/,
  )
  const { data } = await site.get('secret', 'out')
  const outputs = Object.entries<string>(data).map(([key, value]) => [key, Buffer.from(value, 'base64').toString()])
  expect(Object.fromEntries(outputs)).toEqual({ ...inHeat, user_data: given.user_data })
  expect(await plugin('check', 'shop')).toMatchObject({ code: 0 })

  // The agent polls Heat, so the deployment's DELETE action must not be awaited.
  await site.kubectl(['delete', 'hs', 'shop', '--wait=false'])
  await expect.poll(() => site.get('hs', 'shop'), SLOWLY).toBeUndefined()
  expect(await nova.list(['servers'], 'servers')).toEqual([])
  await heat.delete(['stacks', ...nested, 'abandon'])
  await expect.poll(() => heat.list(['stacks'], 'stacks', { query: { show_nested: true } }), SLOWLY).toEqual([])
})
