import { describe, expect, onTestFinished, test, vi } from 'vitest'
import type { Json } from '../../../src/hot/value/plain.ts'
import { type Answer, fault, PROJECT, scriptedCloud } from '../../../testbed/cloud/scripted-cloud.ts'

const PORTS = 'GET /neutron/v2.0/ports'
const SERVERS = 'GET /nova/v2.1/servers/detail'

const ids = (count: number, prefix = 'id') => Array.from({ length: count }, (_, index) => `${prefix}${index}`)
const items = (list: string[]) => list.map((id) => ({ id }))
const next = (href: string) => [
  { rel: 'previous', href: '?marker=no' },
  { rel: 'next', href },
]

describe('paths', () => {
  test("a user's text stays one segment or one value", async () => {
    const cloud = await scriptedCloud()
    await (
      await cloud.service('network')
    ).find(['ports', '../a b?c#é'], { query: { name: 'a&b=c+', no: undefined, id: ['1', '2'] } })
    const { path, query = [] } = cloud.requests.at(-1) ?? {}
    expect(path).toBe('/neutron/v2.0/ports/..%2Fa%20b%3Fc%23%C3%A9')
    expect([...query]).toEqual([
      ['name', 'a&b=c+'],
      ['id', '1'],
      ['id', '2'],
    ])
  })

  test.each(['', '.', '..'])('the id "%s" never reaches the collection', async (id) => {
    const cloud = await scriptedCloud()
    await expect((await cloud.service('network')).delete(['ports', id])).rejects.toThrow('is not a name or id')
    expect(cloud.requests).toEqual(cloud.logins())
  })
})

describe('paging', () => {
  test.each([
    ['network', '/neutron/v2.0', { things_links: next('http://internal.invalid/v2.0/things?marker=a') }],
    ['volume', `/cinder/v3/${PROJECT}`, { thing_links: next('http://internal.invalid/v3/things?marker=a') }],
    ['image', '/glance/v2', { next: '/v2/things?marker=a' }],
    ['identity', '/v3', { links: { next: 'http://internal.invalid/v3/things?marker=a' } }],
  ] as const)('%s is followed on its own endpoint, with the filter kept', async (service, base, link) => {
    const cloud = await scriptedCloud()
    cloud.on(`GET ${base}/things`, { body: { things: items(['a']), ...link } }, { body: { things: items(['b']) } })
    expect(await (await cloud.service(service)).list(['things'], 'things', { query: { name: 'n' } })).toEqual(
      items(['a', 'b']),
    )
    expect(String(cloud.requests.at(-1)?.query)).toBe('name=n&marker=a')
  })

  test.each<[Json, string]>([
    [{ ports: items(['a']), ports_links: next('?marker=a') }, 'has no end'],
    [{}, 'without a list of ports'],
  ])('a list that cannot be read whole is an error: %j', async (body, message) => {
    const cloud = await scriptedCloud()
    cloud.on(PORTS, { body })
    await expect((await cloud.service('network')).list(['ports'], 'ports')).rejects.toThrow(message)
  })

  test('a filter with no values matches nothing', async () => {
    const cloud = await scriptedCloud()
    cloud.on(PORTS, { body: { ports: items(['a']) } })
    expect(await (await cloud.service('network')).list(['ports'], 'ports', { query: { id: [] } })).toEqual([])
  })
})

describe('reading', () => {
  test('concurrent reads in Neutron become a few lists, across stacks', async () => {
    const cloud = await scriptedCloud()
    cloud.on(PORTS, ({ query }) => ({ body: { ports: items(query.getAll('id')) } }))
    const [a, b] = [await cloud.service('network', 'a'), await cloud.service('network', 'b')]
    expect(await Promise.all(ids(200).map((id, index) => (index % 2 ? a : b).read('ports', id)))).toEqual(
      items(ids(200)),
    )
    expect(
      cloud.requests
        .slice(1)
        .map(({ query }) => query.size)
        .toSorted(),
    ).toEqual([40, 80, 80])
  })

  test.each([
    ['network', 'qos/policies', '/neutron/v2.0', 'policy'],
    ['network', 'security-group-rules', '/neutron/v2.0', 'security_group_rule'],
    ['compute', 'os-server-groups', '/nova/v2.1', 'server_group'],
    ['volume', 'backups', `/cinder/v3/${PROJECT}`, 'backup'],
    ['image', 'images', '/glance/v2', undefined],
  ] as const)('a single read of %s %s is a GET', async (service, collection, base, key) => {
    const cloud = await scriptedCloud()
    cloud.on(`GET ${base}/${collection}/x`, { body: key ? { [key]: { id: 'x' } } : { id: 'x' } })
    expect(await (await cloud.service(service)).read(collection, 'x')).toEqual({ id: 'x' })
    expect(cloud.requests.filter(({ path }) => path.includes(collection))).toHaveLength(1)
  })

  test('a server that the list lacks is asked for, and a soft-deleted one is gone', async () => {
    const cloud = await scriptedCloud()
    cloud.on(SERVERS, { body: { servers: [{ id: 'listed' }, { id: 'deleted', status: 'DELETED' }] } })
    cloud.on('GET /nova/v2.1/servers/unlisted', { body: { server: { id: 'unlisted' } } })
    cloud.on('GET /nova/v2.1/servers/soft', { body: { server: { id: 'soft', status: 'SOFT_DELETED' } } })
    const nova = await cloud.service('compute')
    const found = await Promise.all(
      ['listed', 'unlisted', 'soft', 'deleted', 'absent'].map((id) => nova.read('servers', id)),
    )
    expect(found.map((server) => server?.id)).toEqual(['listed', 'unlisted', undefined, undefined, undefined])
  })

  test.each<Answer>([
    { body: { servers: items(ids(40, 'other')), servers_links: next('?marker=m') } },
    fault(403, 'No lists'),
  ])('a list that is too long or forbidden gives way to GETs: %#', async (answer) => {
    const cloud = await scriptedCloud()
    cloud.on(SERVERS, answer)
    for (const id of ids(2)) cloud.on(`GET /nova/v2.1/servers/${id}`, { body: { server: { id } } })
    const nova = await cloud.service('compute')
    expect(await Promise.all(ids(2).map((id) => nova.read('servers', id)))).toEqual(items(ids(2)))
    expect(cloud.seen(SERVERS)).toHaveLength(1)
  })

  test('a list that was too long for a few reads is tried again only for more, or later', async () => {
    vi.useFakeTimers({ toFake: ['performance'] })
    onTestFinished(() => void vi.useRealTimers())
    const cloud = await scriptedCloud()
    cloud.on(SERVERS, ({ query }) => ({
      body: { servers: items(ids(Number(query.get('limit')), 'other')), servers_links: next('?marker=m') },
    }))
    for (const id of ids(3)) cloud.on(`GET /nova/v2.1/servers/${id}`, { body: { server: { id } } })
    const nova = await cloud.service('compute')
    const listsAfterReading = async (count: number) => {
      expect(await Promise.all(ids(count).map((id) => nova.read('servers', id)))).toEqual(items(ids(count)))
      return cloud.seen(SERVERS).length
    }
    expect([await listsAfterReading(2), await listsAfterReading(2), await listsAfterReading(3)]).toEqual([1, 1, 2])
    vi.advanceTimersByTime(30_000)
    expect(await listsAfterReading(2)).toBe(3)
  })

  test('reads that are made alone cause no list', async () => {
    const cloud = await scriptedCloud()
    const nova = await cloud.service('compute')
    const found = await Promise.all(ids(2).map((id) => nova.read('servers', id, { alone: true })))
    expect([found, cloud.seen(SERVERS)]).toEqual([[undefined, undefined], []])
  })

  test('a list is read to its end while its pages have enough of what is wanted', async () => {
    const cloud = await scriptedCloud()
    const all = ids(4000)
    cloud.on(SERVERS, ({ query }) => {
      const from = all.indexOf(query.get('marker') ?? '') + 1
      const page = all.slice(from, from + Number(query.get('limit')))
      return { body: { servers: items(page), servers_links: next(`?marker=${page.at(-1)}`) } }
    })
    const nova = await cloud.service('compute')
    const wanted = all.filter((_, index) => index % 10 === 0)
    expect(await Promise.all(wanted.map((id) => nova.read('servers', id)))).toEqual(items(wanted))
    expect(cloud.requests.filter(({ path }) => path.includes('servers'))).toHaveLength(4)
  })

  test('an answer is never older than its question', async () => {
    const cloud = await scriptedCloud()
    cloud.on(PORTS, 'hold')
    cloud.on(`${PORTS}/id0`, { body: { port: { id: 'id0', status: 'NEW' } } })
    const neutron = await cloud.service('network')
    const early = Promise.all(ids(2).map((id) => neutron.read('ports', id)))
    await vi.waitFor(() => expect(cloud.seen(PORTS)).toHaveLength(1), 20_000)
    const late = neutron.read('ports', 'id0')
    cloud.seen(PORTS)[0]?.response.end(JSON.stringify({ ports: items(ids(2)) }))
    expect([await early, await late]).toEqual([items(ids(2)), { id: 'id0', status: 'NEW' }])
  })

  test("one stack's cancel does not fail the batch that it began", async () => {
    const cloud = await scriptedCloud()
    cloud.on(PORTS, { body: { ports: items(ids(2)) } })
    const stop = new AbortController()
    const leaving = (await cloud.connect()).cloud.api('network', { signal: stop.signal, forceSignal: stop.signal })
    const staying = await cloud.service('network', 'other')
    const [first, second] = [leaving.read('ports', 'id0'), staying.read('ports', 'id1')]
    stop.abort('stopped')
    await expect(first).rejects.toBe('stopped')
    expect(await second).toEqual({ id: 'id1' })
  })

  test("a proxy's 404 does not mean that the object is gone, but Glance's page does", async () => {
    const cloud = await scriptedCloud()
    const page = { status: 404, body: '<html><h1>404 Not Found</h1></html>' }
    cloud.on('GET /glance/v2/images/x', page, { ...page, headers: { 'x-openstack-request-id': 'req-1' } })
    const glance = await cloud.service('image')
    await expect(glance.read('images', 'x')).rejects.toMatchObject({ category: 'Transport', status: undefined })
    expect(await glance.read('images', 'x')).toBeUndefined()
  })
})

describe('failures', () => {
  const neutron = (type: string) => ({ NeutronError: { type, message: 'Their words', detail: '' } })

  async function failure(answer: Answer, body: Json = {}) {
    const cloud = await scriptedCloud()
    cloud.on('POST /nova/v2.1/things', answer)
    return (await cloud.service('compute')).post(['things'], body).catch((error: unknown) => error)
  }

  test.each<[string, number, Json]>([
    ['Quota', 409, neutron('OverQuota')],
    ['Quota', 403, { forbidden: { message: 'Quota exceeded for cores. Their words' } }],
    ['Quota', 413, { overLimit: { message: 'Their words', retryAfter: '0' } }],
    ['Capacity', 409, neutron('IpAddressGenerationFailure')],
    ['Capacity', 503, neutron('NoNetworkAvailable')],
    ['Capacity', 400, { badRequest: { message: 'No valid host. Their words' } }],
    ['InUse', 409, neutron('SubnetInUse')],
    ['InUse', 400, { badRequest: { message: 'Their words: volume x is already attached' } }],
    ['Rejected', 403, neutron('PolicyNotAuthorized')],
    ['Rejected', 400, { faultcode: 'Client', faultstring: 'Their words' }],
    ['Rejected', 400, { errors: [{ status: 400, detail: 'Their words' }] }],
    ['Rejected', 400, { message: 'Their<br /><br />\nwords', code: '400 Bad Request' }],
    ['Transport', 502, '<html><head><title>x</title></head><body><b>Their</b> words</body></html>'],
  ])('%s: %d %j', async (category, status, body) => {
    expect(
      await failure({ status, body, headers: { 'x-openstack-request-id': 'req-1', 'retry-after': '0' } }),
    ).toMatchObject({
      category,
      status,
      message: expect.stringContaining('Their words'),
      details: { requestId: 'req-1', hint: expect.any(String), uncertain: status >= 500 },
    })
  })

  test('user data and passwords are cut out, whole or in part', async () => {
    const userData = Buffer.from('password=swordfish\n'.repeat(3000)).toString('base64')
    const echo = `Value: ${userData}. '${userData.slice(0, 99)}...' is too long; {'adminPass': 'hunter2'} token-1`
    expect(await failure(fault(400, echo), { server: { user_data: userData, adminPass: 'hunter2' } })).toMatchObject({
      message: "Nova: Value: ******. '******...' is too long; {'adminPass': '******'} ****** (HTTP 400)",
    })
  })
})
