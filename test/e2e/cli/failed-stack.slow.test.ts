import { expect } from 'vitest'
import { api, testCloud } from '../../../testbed/cloud/cloud.ts'
import type { KubeObject } from '../../../testbed/cluster/kubernetes.ts'
import { HEAD } from '../../unit/cli/plugin.ts'
import { CLOUD, configMap, credentials, echo, endToEnd, heatStack } from '../harness.ts'
import { userOf } from '../user.ts'

const FILES = {
  'shop.yaml': `${HEAD}
parameters:
  db_flavor: {type: string}
  password: {type: string, hidden: true, default: hunter2-0123}
resources:
  net: {type: OS::Neutron::Net, properties: {name: {get_param: OS::stack_id}}}
  subnet: {type: OS::Neutron::Subnet, properties: {network: {get_resource: net}, cidr: 10.84.0.0/24}}
  token: {type: OS::Heat::RandomString, metadata: {owner: shop, login: {get_param: password}}}
  cache:
    type: OS::Nova::Server
    properties: {image: cirros, flavor: m1.tiny, networks: [{subnet: {get_resource: subnet}}]}
  web:
    type: OS::Heat::ResourceGroup
    depends_on: subnet
    properties: {count: 8, resource_def: {type: web.yaml, properties: {net: {get_resource: net}}}}
  db:
    type: db.yaml
    depends_on: [cache, web]
    properties: {net: {get_resource: net}, flavor: {get_param: db_flavor}}
  app: {type: web.yaml, depends_on: db, properties: {net: {get_resource: net}}}
  address: {type: OS::Heat::Value, depends_on: app, properties: {value: shop.test}}
  ready: {type: OS::Heat::None, depends_on: address}
outputs:
  address: {value: {get_attr: [address, value]}}
`,
  'web.yaml': `${HEAD}
parameters: {net: {type: string}}
resources:
  port: {type: OS::Neutron::Port, properties: {network: {get_param: net}, name: web}}
  key: {type: OS::Heat::RandomString}
`,
  'db.yaml': `${HEAD}
parameters: {net: {type: string}, flavor: {type: string}}
resources:
  port: {type: OS::Neutron::Port, properties: {network: {get_param: net}}}
  server:
    type: OS::Nova::Server
    properties: {image: cirros, flavor: {get_param: flavor}, networks: [{port: {get_resource: port}}]}
  pause: {type: OS::Heat::Delay, properties: {min_wait: 2}}
  done: {type: OS::Heat::None, depends_on: server}
`,
}

const shop = (flavor: string) =>
  heatStack('shop', {
    cloud: CLOUD,
    template: { configMapKeyRef: { name: 'templates', key: 'shop.yaml' } },
    filesFrom: [{ configMapRef: { name: 'templates' } }],
    parameters: { db_flavor: flavor },
  })

const test = endToEnd({ sites: 2, shareOperator: false })

test('a failed stack of 39 resources, applied from Git, is understood and fixed', async ({ suite, site }) => {
  const operator = await suite.start([site], '--leader-elect', '--lease-duration=60s')
  const { heat, ok, json } = userOf(site, FILES)
  await site.apply(credentials(), configMap('templates', FILES), shop('impossible'))
  const failed = await site.until('shop', 'Failed')

  const described = (await site.kubectl(['describe', 'hs', 'shop'])).split(/^Status:\n/m)[1]!
  expect(described.split('\n').slice(0, 20).join('\n')).toMatch(/No valid host.*Template: db\.yaml:\d+\. Hint: /)

  const tree = await ok('tree shop')
  expect(tree).toMatch(/─ web +CREATE_COMPLETE +OS::Heat::ResourceGroup \(24 inside\)\n/)
  expect(tree).toMatch(/─ app +NOT_STARTED +web\.yaml \(2 inside\)\n/)
  expect(tree).toMatch(/─ done +NOT_STARTED.*─ server +CREATE_FAILED.*No valid host/s)
  expect(await json('tree shop')).toHaveLength(39)
  expect((await json('timeline shop')).criticalPath.at(-1)).toBe('db/server')
  expect((await json('show shop')).parameters).toEqual({ db_flavor: 'impossible', password: '******' })

  expect(await json('resource show shop cache')).toMatchObject({
    created: expect.stringMatching(/^\d{4}-.*Z$/),
    properties: { flavor: 'm1.tiny', image: 'cirros' },
    ids: { flavor: '1' },
    attributes: { first_address: expect.stringMatching(/^10\.84\./) },
  })
  expect(JSON.parse(await ok('resource metadata shop token'))).toEqual({ owner: 'shop', login: '******' })
  expect(await ok('resource show shop token')).toMatch(/Attributes\n +value: +\*{6}/)

  const failedOnes = 'resource list shop --nested-depth MAX --filter status=FAILED -f value'
  expect(await ok(`${failedOnes} -c resource_status -c resource_name`)).toBe(
    'db CREATE_FAILED\ndb/server CREATE_FAILED\n',
  )
  expect(await ok('list -f value -c', 'Stack Status')).toBe('CREATE_FAILED\n')
  expect(await ok('event list shop --filter name=server --filter status=FAILED -f value -c resource_name')).toBe(
    'db/server\n',
  )

  const diagnosis = await json('diagnose shop')
  expect(diagnosis.noOperator).toBeUndefined()
  expect(diagnosis.waysOut[0]).toEqual({
    advice: expect.stringMatching(/in a commit: change db\.yaml:\d+/),
    commands: [],
  })
  expect(JSON.stringify(diagnosis.waysOut)).toMatch(/mark unhealthy --reset shop db\/server/)
  expect(JSON.stringify(diagnosis.waysOut)).not.toContain('heat update')
  expect(await heat('update shop --existing -t shop.yaml')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('Commit this instead: change the template shop.yaml (ConfigMap templates)'),
  })
  expect((await site.get('hs', 'shop')).spec).toEqual(failed.spec)

  await site.apply(shop('m1.tiny'))
  const { status } = await site.until('shop', 'Succeeded')
  const port = status.resources.find(({ path }: KubeObject) => path === 'web/5/port').physicalId
  await api((await testCloud()).cloud, 'network').put(['ports', port], { port: { name: 'renamed' } })
  expect(await heat('check shop')).toMatchObject({ code: 2 })
  expect(await ok('list')).toMatch(/AGE +DRIFT\n.*1 drifted\n/)
  expect(await ok('tree shop')).toMatch(/─ 5 .*─ port .*drifted: Changed.*─ 7 more +CREATE_COMPLETE/s)
  for (const line of ['show shop', 'resource show shop web/5/port'])
    expect(await ok(line)).toMatch(/web\/5\/port +Changed +name +web +renamed/)
  expect((await json('diagnose shop')).drifted).toEqual([
    'web/5/port (Changed): name is "renamed", and should be "web"',
  ])
  expect(await ok('output show shop address -f value -c output_value')).toBe('shop.test\n')

  const { managedFields } = (await site.get('hs', 'shop')).metadata
  const writers = managedFields.filter(({ fieldsV1 }: KubeObject) => JSON.stringify(fieldsV1).includes('dev/check'))
  expect(writers).toMatchObject([{ manager: 'kubectl-heat' }])

  await ok('delete shop --yes --wait')
  await site.apply(heatStack('left', { template: { inline: echo() }, parameters: { value: 'a' } }))
  await site.until('left', 'Succeeded')
  await operator.stop()
  expect(await ok('diagnose left')).toMatch(/No operator is running\n.*Lease.*1\. Check that the operator runs/s)
})

test('an edit is refused where it would break or override the tool that manages the stack', async ({ site }) => {
  const { heat, json } = userOf(site)
  const spec = { template: { inline: echo() }, parameters: { value: 'a' } }
  const tracked = { annotations: { 'argocd.argoproj.io/tracking-id': 'app:heatstack.dev/HeatStack:n/argo' } }
  await site.apply(heatStack('argo', spec, tracked), heatStack('applied', spec))
  await site.kubectl(['apply', '--server-side', '-f', '-'], { input: JSON.stringify(heatStack('server-side', spec)) })

  const refusal = (text: RegExp) => ({ code: 1, stderr: expect.stringMatching(text) })
  expect(await heat('suspend argo')).toMatchObject(refusal(/Argo CD.*set spec.powerState to "Suspended".*--override/s))
  expect(await heat('update server-side --existing --parameter value=b')).toMatchObject(
    refusal(/spec.parameters.value/),
  )
  expect(await heat('update applied --existing --parameter value=b')).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('whose next apply undoes this'),
  })
  expect(await heat('update argo --existing --parameter value=b --override')).toMatchObject({ code: 0 })
  expect((await site.get('hs', 'argo')).spec.parameters).toEqual({ value: 'b' })

  // No operator has ever run here, so there is no Lease to go by.
  await site.request('applied', 'retry')
  expect((await json('diagnose applied')).noOperator).toBe('the retry request gets no answer')
})
