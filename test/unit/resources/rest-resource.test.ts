import { describe, expect, onTestFinished, test } from 'vitest'
import { map } from '../../../src/engine/resource/schema.ts'
import type { JsonObject } from '../../../src/hot/value/plain.ts'
import { SERVICES } from '../../../src/resources/catalogue.ts'
import { createCatalogue } from '../../../src/resources/cloud/service-descriptor.ts'
import { objectsNamedIn } from '../../../src/resources/rest/named-objects.ts'
import { restResource } from '../../../src/resources/rest/rest-resource.ts'
import { type Answer, endpoint, scriptedCloud } from '../../../testbed/cloud/scripted-cloud.ts'
import { Harness } from '../../../testbed/engine/engine.ts'
import { fastClock } from '../../../testbed/engine/fast-clock.ts'

const [ID, FIRST, SECOND] = ['1', '2', '3'].map((digit) => `${digit.repeat(8)}-1111-1111-1111-111111111111`)
const refusal = (status: number, faultstring: string): Answer => ({ status, body: { faultstring } })

/** A service with one object. With `listsUsers`, its type looks for what blocks a delete. */
async function start(listsUsers = false) {
  const type = restResource('OS::Example::Thing', {
    summary: 'A thing.',
    service: 'example',
    collection: 'things',
    item: 'thing',
    properties: { labels: map('Its labels.').updatable() },
    attributes: {},
    sharedMaps: ['labels'],
    statuses: { busy: ['BUILD'], failed: ['ERROR'] },
    isDeleting: ({ status }) => status === 'DELETING',
    ...(listsUsers && {
      blockers: (context) =>
        context.cloud
          .api('example', context)
          .list(['users'], 'users')
          .then(() => []),
    }),
  })
  const facts = { name: 'example', title: 'Example', types: ['example'], version: 'v1' }
  const catalogue = createCatalogue([
    ...SERVICES,
    { endpoint: { ...facts, notFound: { formats: ['wsme'] } }, types: [type] },
  ])
  const cloud = await scriptedCloud({}, undefined, catalogue)
  cloud.token.catalog = [endpoint('example', cloud.url)]
  const thing: Record<string, JsonObject[string]> = { id: ID }
  const store = ({ body }: { body: string }) => ({ body: { thing: Object.assign(thing, JSON.parse(body).thing) } })
  cloud.on('GET /v1/things', { body: { things: [] } })
  cloud.on('POST /v1/things', store)
  cloud.on(`PUT /v1/things/${ID}`, store)
  cloud.on(`GET /v1/things/${ID}`, () => ({ body: { thing } }))
  const stack = new Harness({
    catalogue,
    clock: fastClock(),
    cloud: cloud.clouds.access({ keys: cloud.keys }, 'stack'),
  })
  onTestFinished(() => stack.stop())
  const apply = (labels?: object) => stack.apply({ resources: { thing: { type: type.name, properties: { labels } } } })
  return { cloud, thing, stack, apply }
}

describe('a map that the cloud adds to', () => {
  test('loses a key that the template gives as null', async () => {
    const { thing, apply } = await start()
    await apply({ ours: 1 })
    thing.labels = { ours: 1, theirs: 2, unwanted: 3 }
    await apply({ ours: 4, unwanted: null })
    expect(thing.labels).toEqual({ ours: 4, theirs: 2 })
  })

  test('keeps a key that the template once had, and that the cloud has set since', async () => {
    const { thing, apply } = await start()
    await apply({ ours: 1, slot: 'a' })
    await apply({ ours: 1 })
    thing.labels = { ours: 1, slot: 'b' }
    await apply({ ours: 2 })
    expect(thing.labels).toEqual({ ours: 2, slot: 'b' })
  })
})

describe('a delete that the cloud refuses', () => {
  test.for([
    [`Subnet ${ID} is used by endpoint group ${FIRST}`, 'endpoint_group'],
    [`Router ${ID} is currently used by VPN service(s) (${FIRST}, ${SECOND})`, 'vpn_service'],
    [`Port ${ID} is currently a subport for trunk ${FIRST}.`, 'trunk'],
    [`Unable to complete operation on network ${ID}, id for these ports is: ${FIRST},${SECOND}`, 'object'],
  ] as const)('with "%s" names a %s', ([message, type]) => {
    const ids = [FIRST, SECOND].filter((id) => message.includes(id!))
    expect(objectsNamedIn(`${message} (req-${ID})`).slice(1)).toEqual(ids.map((id) => ({ type, id })))
  })

  test('names what the message names, although the user may not list it', async () => {
    const { cloud, stack, apply } = await start(true)
    await apply()
    cloud.on('GET /v1/users', refusal(403, 'Forbidden'))
    cloud.on(`DELETE /v1/things/${ID}`, refusal(409, `Thing ${ID} is used by gadget ${FIRST}`))
    const { failure } = await stack.delete()
    expect(failure).toMatchObject({ category: 'InUse', blockedBy: [{ type: 'gadget', id: FIRST }] })
    expect(failure?.hint).not.toContain('administrator')
  })

  test.for([true, false])('mentions an administrator only after a search (%s)', async (listsUsers) => {
    const { cloud, stack, apply } = await start(listsUsers)
    await apply()
    cloud.on('GET /v1/users', { body: { users: [] } })
    cloud.on(`DELETE /v1/things/${ID}`, refusal(409, `Thing ${ID} is in use`))
    const { failure } = await stack.delete()
    expect([failure?.blockedBy, failure?.hint?.includes('administrator')]).toEqual([[], listsUsers])
  })
})

describe('a wait that cannot end', () => {
  test('stops when the cloud has dropped a delete that it accepted', async () => {
    const { cloud, stack, apply } = await start()
    await apply()
    cloud.on(`DELETE /v1/things/${ID}`, { status: 202 })
    expect((await stack.delete()).failure?.message).toContain('is not carrying it out')
  })

  test('stops when someone deletes the object that is being built', async () => {
    const { thing, apply } = await start()
    thing.status = 'DELETING'
    expect((await apply()).failure?.message).toContain(`Something else is deleting thing ${ID}`)
  })
})

test('a request that the service does not support is sent once, and is not blamed on the cloud', async () => {
  const { cloud, apply } = await start()
  cloud.on('POST /v1/things', refusal(501, 'OVN provider does not support HTTP protocol'))
  const { failure } = await apply()
  expect(failure).toMatchObject({ category: 'Rejected', hint: expect.stringContaining('another provider') })
  expect(cloud.seen('POST /v1/things')).toHaveLength(1)
})
