import { expect, onTestFinished, test } from 'vitest'
import { type Answer, endpoint, scriptedCloud } from '../../../../testbed/cloud/scripted-cloud.ts'
import { Harness } from '../../../../testbed/engine/engine.ts'
import { fastClock } from '../../../../testbed/engine/fast-clock.ts'

const [ACCOUNT, BOX] = ['/swift/v1', '/swift/v1/box']
const LISTINGS = 'x-container-meta-web-listings'
const refusal = (status: number, Code: string): Answer => ({ status, headers: { 'x-trans-id': 'tx1' }, body: { Code } })

/** One container, as Ceph's gateway keeps it: with sorted access lists, and Web-Listings as a flag. */
async function gateway() {
  const cloud = await scriptedCloud()
  cloud.token.catalog = [endpoint('object-store', cloud.url + ACCOUNT)]
  const stored: Record<string, string> = {}
  const store = ({ headers }: { headers: object }): Answer => {
    for (const [name, value] of Object.entries(headers).filter(([each]) => each.startsWith('x-container-'))) {
      if (name === LISTINGS && value === '') continue
      if (name === LISTINGS) stored[name] = /^true$/i.test(value) ? 'true' : ''
      else stored[name] = name.includes('-meta-') ? value : value.split(',').toSorted().join(',')
      if (stored[name] === '') delete stored[name]
    }
    cloud.on(`HEAD ${BOX}`, () => ({ status: 204, headers: stored }))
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
  return { cloud, stored, stack, apply }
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
