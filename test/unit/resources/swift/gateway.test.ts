import { expect, onTestFinished, test } from 'vitest'
import { type Answer, endpoint, scriptedCloud } from '../../../../testbed/cloud/scripted-cloud.ts'
import { Harness } from '../../../../testbed/engine/engine.ts'
import { fastClock } from '../../../../testbed/engine/fast-clock.ts'

const [ACCOUNT, BOX] = ['/swift/v1', '/swift/v1/box']
const LISTINGS = 'x-container-meta-web-listings'
const ORIGINS = 'x-container-meta-access-control-allow-origin'
const QUOTA = 'x-container-meta-quota-bytes'
const refusal = (status: number, Code: string): Answer => ({
  status,
  headers: { 'x-trans-id': 'tx1' },
  body: { Code, Message: '' },
})

/**
 * One container, as Ceph's gateway keeps it: with sorted access lists, Web-Listings as a flag, and a rule for CORS apart
 * from the metadata. Ceph 16 hides the quota.
 */
async function gateway({ hides = '' } = {}) {
  const cloud = await scriptedCloud()
  cloud.token.catalog = [endpoint('object-store', cloud.url + ACCOUNT)]
  const stored: Record<string, string> = {}
  const cors = { origins: '' }
  const shown = () => Object.fromEntries(Object.entries(stored).filter(([name]) => name !== hides))
  const store = (request: { headers: object }): Answer => {
    const headers = request.headers as Record<string, string | undefined>
    if (headers[ORIGINS] === '' || /\D/.test(headers[QUOTA] ?? '')) return refusal(400, 'InvalidArgument')
    cors.origins = headers[ORIGINS] ?? cors.origins
    for (const [header, value = ''] of Object.entries(headers).filter(([each]) =>
      /^x-(remove-)?container-/.test(each),
    )) {
      const name = header.replace('x-remove-', 'x-')
      const text = name === header ? value : ''
      if (name === LISTINGS && text === '') continue
      if (name === LISTINGS) stored[name] = /^true$/i.test(text) ? 'true' : ''
      else if (text.includes('\t')) stored[name] = `=?UTF-8?Q?${text.replaceAll('=', '=3D').replaceAll('\t', '=09')}?=`
      else stored[name] = name.includes('-meta-') ? text : text.split(',').toSorted().join(',')
      if (stored[name] === '') delete stored[name]
    }
    cloud.on(`HEAD ${BOX}`, () => ({ status: 204, headers: shown() }))
    return { status: 204 }
  }
  cloud.on(`GET ${ACCOUNT}`, { body: [] })
  cloud.on(`GET ${BOX}`, { body: [] })
  cloud.on(`PUT ${BOX}`, store)
  cloud.on(`POST ${BOX}`, store)
  const stack = new Harness({ clock: fastClock(), cloud: cloud.clouds.access({ keys: cloud.keys }, 'stack') })
  onTestFinished(() => stack.stop())
  const apply = (more: object = {}) =>
    stack.apply({ resources: { box: { type: 'OS::Swift::Container', properties: { name: 'box', ...more } } } })
  return { cloud, stored, cors, store, stack, apply }
}

test("the gateway's spelling of access lists and of Web-Listings is no drift", async () => {
  const { stack, apply } = await gateway()
  await apply({ 'X-Container-Read': 'b:*,.rlistings,.r:*,a:*', 'X-Container-Meta': { 'Web-Listings': true } })
  expect(await stack.drift()).toEqual([])
})

test('listings stop when the template no longer asks for them', async () => {
  const { stored, apply } = await gateway()
  await apply({ 'X-Container-Meta': { 'Web-Listings': true } })
  await apply()
  expect(stored).not.toHaveProperty(LISTINGS)
})

test("each of Swift's words for yes turns listings on", async () => {
  const { stored, apply } = await gateway()
  await apply({ 'X-Container-Meta': { 'Web-Listings': 'yes' } })
  expect(stored[LISTINGS]).toBe('true')
})

test('an origin that the template no longer allows is shut out', async () => {
  const { stored, cors, apply } = await gateway()
  await apply({ 'X-Container-Meta': { 'Access-Control-Allow-Origin': '*' } })
  expect((await apply()).failure).toBeUndefined()
  expect(stored).not.toHaveProperty(ORIGINS)
  expect(cors.origins).toMatch(/^https:\/\/\w+\.invalid$/)
})

test('an empty list of origins and a value with a tab are accepted, and are no drift', async () => {
  const { stack, apply } = await gateway()
  const meta = { 'Access-Control-Allow-Origin': '', Columns: 'a=1%\tb' }
  expect((await apply({ 'X-Container-Meta': meta })).failure).toBeUndefined()
  expect(await stack.drift()).toEqual([])
})

test('a quota that the gateway never shows is no drift', async () => {
  const { stack, apply } = await gateway({ hides: QUOTA })
  await apply({ 'X-Container-Meta': { 'Quota-Bytes': 100 } })
  expect(await stack.drift()).toEqual([])
})

test('a quota that was shown and has been removed is drift', async () => {
  const { stored, stack, apply } = await gateway()
  await apply({ 'X-Container-Meta': { 'Quota-Bytes': 100 } })
  delete stored[QUOTA]
  expect(await stack.drift()).toMatchObject([{ properties: ['X-Container-Meta'] }])
})

test('a header that the gateway refuses without naming it gets a hint', async () => {
  const { apply } = await gateway()
  const { failure } = await apply({ 'X-Container-Meta': { 'Quota-Bytes': '1G' } })
  expect(failure).toMatchObject({ category: 'Rejected', hint: expect.stringContaining('whole number') })
})

test('going back from a failed update closes a container that it had opened', async () => {
  const { cloud, stored, apply } = await gateway()
  await apply()
  cloud.on(`POST ${ACCOUNT}`, refusal(403, 'AccessDenied'))
  await apply({ 'X-Container-Read': '.r:*', 'X-Account-Meta': { team: 'web' } })
  expect(stored).toHaveProperty('x-container-read')
  expect((await apply()).failure).toBeUndefined()
  expect(stored).not.toHaveProperty('x-container-read')
})

test('drift does not show the key of temporary URLs', async () => {
  const { stored, stack, apply } = await gateway()
  await apply({ 'X-Container-Meta': { 'Temp-URL-Key': 'first' } })
  stored['x-container-meta-temp-url-key'] = 'rotated'
  expect(await stack.drift()).toMatchObject([{ properties: ['X-Container-Meta'] }])
  expect(JSON.stringify(stack.driftValues)).not.toContain('rotated')
})

test("a name that another project has is not blamed on the user's roles", async () => {
  const { cloud, stack, apply } = await gateway()
  cloud.on(`HEAD ${BOX}`, refusal(403, 'AccessDenied'))
  cloud.on(`PUT ${BOX}`, refusal(409, 'BucketAlreadyExists'))
  expect((await apply()).failure).toMatchObject({
    category: 'InUse',
    message: expect.stringContaining('another project'),
  })
  expect((await stack.delete()).released).toBe(true)
})

test("a name that the gateway does not allow fails in the gateway's words", async () => {
  const { cloud, stack, apply } = await gateway()
  for (const method of ['HEAD', 'PUT']) cloud.on(`${method} ${BOX}`, refusal(400, 'InvalidBucketName'))
  expect((await apply()).failure?.message).toContain('InvalidBucketName')
  expect((await stack.delete()).released).toBe(true)
})

test('a container that was deleted by hand is missing, although another project has taken its name', async () => {
  const { cloud, stack, apply } = await gateway()
  await apply()
  cloud.on(`HEAD ${BOX}`, refusal(403, 'AccessDenied'))
  expect(await stack.drift()).toMatchObject([{ kind: 'Missing' }])
  expect((await stack.delete()).released).toBe(true)
  expect(cloud.seen(`DELETE ${BOX}`)).toEqual([])
})

test.for<[string, Answer, Answer, string]>([
  ['the project still has it', refusal(403, 'AccessDenied'), { body: [{ name: 'box' }] }, 'Rejected'],
  ['the user has lost the role', refusal(403, 'AccessDenied'), refusal(403, 'AccessDenied'), 'Rejected'],
  ['a proxy refuses the request', { status: 403 }, { body: [] }, 'Rejected'],
  ['the account in the URL is taken for it', refusal(404, 'NoSuchBucket'), refusal(404, 'NoSuchBucket'), 'Credentials'],
])('a container that cannot be read is not forgotten if %s', async ([, container, account, category]) => {
  const { cloud, stack, apply } = await gateway()
  await apply()
  cloud.on(`HEAD ${BOX}`, container)
  cloud.on(`GET ${ACCOUNT}`, account)
  expect(await stack.delete()).toMatchObject({ released: false, failure: { category } })
})

test('an account in the URL that the gateway does not expect is named as the cause', async () => {
  const { cloud, apply } = await gateway()
  for (const route of [`GET ${ACCOUNT}`, `PUT ${BOX}`]) cloud.on(route, refusal(404, 'NoSuchBucket'))
  expect((await apply()).failure?.hint).toContain('rgw_swift_account_in_url')
})

test("a container is the stack's if its request lost its answer and was refused the second time", async () => {
  const { cloud, store, stack, apply } = await gateway()
  cloud.on(`PUT ${BOX}`, (request) => (store(request), 'drop'), refusal(409, 'BucketAlreadyExists'))
  expect((await apply()).failure).toBeUndefined()
  expect(stack.ids.box).toBe('box')
})

test.for([true, false])('an object named ".." is purged or named (bulk delete: %s)', async (hasBulk) => {
  const { cloud, stack, apply } = await gateway()
  await apply({ PurgeOnDelete: true })
  const names = new Set(['..'])
  cloud.on(`GET ${BOX}`, ({ query }) => ({ body: query.has('marker') ? [] : [...names].map((name) => ({ name })) }))
  cloud.on(`POST ${ACCOUNT}`, ({ query, body }) =>
    hasBulk && query.has('bulk-delete')
      ? { body: { 'Number Deleted': Number(names.delete(body.trim().replace('box/', ''))) } }
      : { status: 204 },
  )
  cloud.on(`DELETE ${BOX}`, () => (names.size > 0 ? refusal(409, 'Conflict') : { status: 204 }))
  const { released, failure } = await stack.delete()
  expect([released, failure?.blockedBy]).toEqual(hasBulk ? [true, undefined] : [false, [{ type: 'object', id: '..' }]])
})

test('a purge works although the container for earlier versions is gone', async () => {
  const { cloud, stored, stack, apply } = await gateway()
  await apply({ PurgeOnDelete: true })
  stored['x-versions-location'] = 'archive'
  const names = new Set(['a'])
  const isUnlinked = () => cloud.seen(`POST ${BOX}`).some(({ headers }) => headers['x-remove-versions-location'])
  cloud.on(`GET ${BOX}`, ({ query }) => ({ body: query.has('marker') ? [] : [...names].map((name) => ({ name })) }))
  cloud.on(`DELETE ${BOX}/a`, () => (isUnlinked() && names.delete('a') ? { status: 204 } : refusal(404, 'NoSuchKey')))
  cloud.on(`DELETE ${BOX}`, () => (names.size > 0 ? refusal(409, 'Conflict') : { status: 204 }))
  expect((await stack.delete()).released).toBe(true)
})

test('a rate limit is waited out, and too many buckets are a full quota', async () => {
  const { cloud, apply } = await gateway()
  cloud.on(`PUT ${BOX}`, refusal(498, 'Rate Limited'), refusal(400, 'TooManyBuckets'))
  expect((await apply()).failure).toMatchObject({
    category: 'Quota',
    message: expect.stringContaining('TooManyBuckets'),
  })
})

test('a container that lists nothing and is never empty fails its delete with the cause', async () => {
  const { cloud, stack, apply } = await gateway()
  await apply({ PurgeOnDelete: true })
  cloud.on(`DELETE ${BOX}`, refusal(409, 'There was a conflict when trying to complete your request.'))
  expect((await stack.delete()).failure).toMatchObject({ category: 'InUse', hint: expect.stringContaining('S3 API') })
})

test.for([true, false])(
  "Swift's earlier versions of objects are purged or named (PurgeOnDelete: %s)",
  async (PurgeOnDelete) => {
    const { cloud, stored, stack, apply } = await gateway()
    await apply({ PurgeOnDelete })
    stored['x-versions-enabled'] = 'True'
    const versions = new Set(['1', '2'])
    cloud.on(`GET ${BOX}`, ({ query }) => ({
      body:
        query.has('versions') && !query.has('marker')
          ? [...versions].map((version_id) => ({ name: 'a/b', version_id }))
          : [],
    }))
    cloud.on(`DELETE ${BOX}/a/b`, ({ query }) => (versions.delete(query.get('version-id')!), { status: 204 }))
    cloud.on(`DELETE ${BOX}`, () => (versions.size > 0 ? refusal(409, 'Delete all versions') : { status: 204 }))
    const { released, failure } = await stack.delete()
    const named = ['1', '2'].map((version) => ({ type: 'object_version', id: `a/b?version-id=${version}` }))
    expect([released, failure?.blockedBy]).toEqual(PurgeOnDelete ? [true, undefined] : [false, named])
  },
)
