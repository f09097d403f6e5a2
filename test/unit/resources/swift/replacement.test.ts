import { expect, test } from 'vitest'
import { endpoint, scriptedCloud } from '../../../../testbed/cloud/scripted-cloud.ts'
import { scriptedStack } from '../scripted-stack.ts'

const reader = (salt: string) => ({ type: 'OS::Heat::RandomString', properties: { salt } })
const template = (properties: object, salt = 'first') => ({
  resources: {
    reader: reader(salt),
    box: {
      type: 'OS::Swift::Container',
      properties: { 'X-Container-Read': { get_resource: 'reader' }, ...properties },
    },
  },
})

test.for([
  ['PurgeOnDelete is set', template({ PurgeOnDelete: true }), 'Update'],
  ['its metadata changes', template({ 'X-Container-Meta': { team: 'web' } }), 'Replace'],
  ['its readers are not known yet', template({}, 'second'), 'Replace'],
] as const)('the plan for a container without a name, when %s', async ([, next, action]) => {
  const cloud = await scriptedCloud()
  cloud.token.catalog = [endpoint('object-store', `${cloud.url}/v1/account`)]
  cloud.on('GET /v1/account', { body: [] })
  // The container's name is random, so its routes are added when it is first asked for.
  cloud.server.prependListener('request', ({ method, url, headers }) => {
    const route = `${method} ${url}`
    if (method === 'HEAD' && cloud.seen(route).length === 0)
      cloud.on(route, { status: 404, headers: { 'x-trans-id': 'tx1' } })
    if (method !== 'PUT') return
    const stored = Object.entries(headers).filter(([name]) => name.startsWith('x-container-'))
    cloud.on(route, { status: 201 })
    cloud.on(`HEAD ${url}`, { status: 204, headers: Object.fromEntries(stored) as Record<string, string> })
  })
  const stack = scriptedStack(cloud)
  expect((await stack.apply(template({}))).failure).toBeUndefined()
  const { plan } = await stack.apply(next, { policy: { dryRun: true } })
  expect(plan?.changes.find(({ path }) => path === 'box')?.action).toBe(action)
})
