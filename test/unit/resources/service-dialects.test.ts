import { expect, test } from 'vitest'
import { NEVER } from '../../../testbed/cloud/cloud.ts'
import { endpoint, PROJECT, scriptedCloud } from '../../../testbed/cloud/scripted-cloud.ts'

async function cloudWith(type: string, path: string) {
  const cloud = await scriptedCloud()
  cloud.token.catalog = [endpoint(type, cloud.url + path)]
  return cloud
}

test("Swift's account is used as the catalog names it, and its answers need not be JSON", async () => {
  const cloud = await cloudWith('object-store', '/swift/v1/Account_7/')
  cloud.on('PUT /swift/v1/Account_7/box', { status: 201, body: '<h1>Created</h1>' })
  cloud.on('HEAD /swift/v1/Account_7/box', { status: 204, headers: { 'X-Container-Object-Count': '2' } })
  const swift = await cloud.service('object-store')
  expect((await swift.raw('PUT', ['box'])).text).toBe('<h1>Created</h1>')
  expect(await swift.head(['box'])).toMatchObject({ 'x-container-object-count': '2' })
  expect(await swift.head(['other'])).toBeUndefined()
})

test('an old Manila gets its project in the path and its own newest microversion', async () => {
  const cloud = await cloudWith('sharev2', '/manila')
  cloud.on('GET /manila/v2/', { body: { versions: [{ id: 'v2.0', min_version: '2.0', version: '2.42' }] } })
  await (await cloud.service('share')).find(['shares', 'one'])
  expect(cloud.requests.at(-1)).toMatchObject({
    path: `/manila/v2/${PROJECT}/shares/one`,
    headers: { 'x-openstack-manila-api-version': '2.42' },
  })
})

test.for([
  ['load-balancer', '/v2.0', 403, { faultcode: 'Client', faultstring: 'Quota has been met for resources: Pool' }],
  ['dns', '/v2', 413, { code: 413, type: 'over_quota', message: 'Too many zones', request_id: 'req-1' }],
  ['key-manager', '/v1', 403, { code: 403, title: 'Forbidden', description: 'Quota reached for project p.' }],
  ['alarming', '/v2', 403, { error_message: { faultstring: 'Alarm quota exceeded for user u' } }],
] as const)('a full quota in %s is told as one', async ([service, version, status, body]) => {
  const cloud = await cloudWith(service, '')
  cloud.on(`POST ${version}/things`, { status, body })
  await expect((await cloud.service(service)).post(['things'], {})).rejects.toMatchObject({ category: 'Quota' })
})

test("a secret's URL is checked at the catalog's Barbican, not at the place that it names", async () => {
  const cloud = await cloudWith('key-manager', '/barbican')
  const id = '11111111-1111-1111-1111-111111111111'
  cloud.on(`GET /barbican/v1/secrets/${id}`, { body: { status: 'ACTIVE' } })
  const connection = await cloud.connect()
  const url = `${cloud.url}/elsewhere/v1/secrets/${id}`
  expect(await connection.lookup('barbican.secret', url, NEVER)).toBe(url)
  await expect(connection.lookup('barbican.secret', `${cloud.url}/elsewhere`, NEVER)).rejects.toThrow('was not found')
  expect(cloud.requests.filter(({ path }) => path.startsWith('/elsewhere'))).toEqual([])
})

test('Designate names the invalid field, although its answer has no message', async () => {
  const cloud = await cloudWith('dns', '')
  const errors = [{ path: ['records', 0], message: "'nowhere' is not a 'A' Record" }]
  cloud.on('POST /v2/zones', {
    status: 400,
    body: { code: 400, type: 'invalid_object', errors: { errors }, request_id: 'req-1' },
  })
  await expect((await cloud.service('dns')).post(['zones'], {})).rejects.toThrow("Designate: records.0: 'nowhere' is")
})
