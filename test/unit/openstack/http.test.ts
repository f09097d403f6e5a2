import { once } from 'node:events'
import { setTimeout } from 'node:timers/promises'
import { inspect } from 'node:util'
import { describe, expect, test, vi } from 'vitest'
import type { HttpLimits } from '../../../src/openstack/http/http.ts'
import { type Answer, fault, scriptedCloud, scriptedServer } from '../../../testbed/cloud/scripted-cloud.ts'

const [GET, POST, PUT] = ['GET /neutron/v2.0/ports', 'POST /neutron/v2.0/ports', 'PUT /neutron/v2.0/ports']
const OK = { body: { ok: true } }

async function start(limits?: Partial<HttpLimits>) {
  const cloud = await scriptedCloud(limits)
  const connection = await cloud.connect()
  const [stop, abandon] = [new AbortController(), new AbortController()]
  const neutron = connection.cloud.api('network', { signal: stop.signal, forceSignal: abandon.signal })
  const arrived = (route: string, count = 1) => vi.waitFor(() => expect(cloud.seen(route)).toHaveLength(count), 20_000)
  return { cloud, neutron, stop, abandon, arrived }
}

describe('repeating', () => {
  const passing: Answer[] = ['drop', fault(500, 'Oops'), fault(502, 'Gateway'), fault(503, 'Down'), fault(504, 'Slow')]

  test.each(passing)('after %j, what is safe to repeat is repeated', async (answer) => {
    const { cloud, neutron } = await start()
    for (const route of [GET, PUT, POST]) cloud.on(route, answer, OK)
    expect(await neutron.get(['ports'])).toEqual(OK.body)
    expect(await neutron.put(['ports'], {})).toEqual(OK.body)
    expect(await neutron.post(['ports'], {}, { idempotent: true })).toEqual(OK.body)
  })

  test.each<Answer>([...passing, { status: 201, body: '{"port": ' }, { status: 303, headers: { location: '/x' } }])(
    'after %j, a POST is uncertain and not repeated',
    async (answer) => {
      const { cloud, neutron } = await start()
      for (const route of [PUT, POST]) cloud.on(route, answer, OK)
      const uncertain = { category: 'Transport', details: { uncertain: true } }
      await expect(neutron.post(['ports'], {})).rejects.toMatchObject(uncertain)
      await expect(neutron.put(['ports'], {}, { once: true })).rejects.toMatchObject(uncertain)
      expect([cloud.seen(POST).length, cloud.seen(PUT).length]).toEqual([1, 1])
    },
  )

  test('a POST that times out is uncertain and not repeated', async () => {
    const { cloud, neutron, arrived } = await start({ writeMillis: 500 })
    cloud.on(POST, 'hold')
    await expect(neutron.post(['ports'], {})).rejects.toMatchObject({
      category: 'Transport',
      details: { uncertain: true },
    })
    await arrived(POST)
  })

  test('a POST that cannot have left is certain, and is sent once the service is back', async () => {
    const cloud = await scriptedCloud({ firstDelayMillis: 100, longestDelayMillis: 100 })
    const service = await scriptedServer()
    service.stop()
    service.on('POST /v2.0/ports', OK)
    cloud.keys.set('OS_NETWORK_ENDPOINT_OVERRIDE', service.url)
    const neutron = await cloud.service('network')
    await expect(neutron.post(['ports'], {})).rejects.toMatchObject({
      category: 'Transport',
      message: expect.stringContaining(`Cannot connect to Neutron at ${service.url}`),
      details: { uncertain: false },
    })
    const posted = neutron.post(['ports'], {})
    await setTimeout(20)
    service.server.listen(service.port, '127.0.0.1')
    expect(await posted).toEqual(OK.body)
  })

  test('a request stays uncertain when a later attempt is refused', async () => {
    const { cloud, neutron } = await start()
    cloud.on(PUT, 'drop', fault(409, 'Done already'))
    await expect(neutron.put(['ports'], {})).rejects.toMatchObject({ status: 409, details: { uncertain: true } })
  })

  test.each([
    [429, () => '1'],
    [413, () => '1'],
    [429, () => new Date(Date.now() + 2500).toUTCString()],
  ])('a POST that gets %d waits as long as Retry-After says', async (status, value) => {
    const { cloud, neutron } = await start()
    let since = 0
    const refuse = () => {
      since = Date.now()
      return fault(status, 'Slow down', { 'retry-after': value() })
    }
    cloud.on(POST, refuse, () => ({ body: { waited: Date.now() - since } }))
    expect((await neutron.post(['ports'], {})).waited).toBeGreaterThanOrEqual(990)
  })

  test('retries come to an end, and a wait beyond reason is not begun', async () => {
    const { cloud, neutron } = await start({ attempts: 3 })
    cloud.on(GET, fault(503, 'Down'))
    cloud.on(POST, fault(429, 'Tomorrow', { 'retry-after': '86400' }))
    const certain = { category: 'Transport', details: { uncertain: false } }
    await expect(neutron.get(['ports'])).rejects.toMatchObject(certain)
    await expect(neutron.post(['ports'], {})).rejects.toMatchObject(certain)
    expect([cloud.seen(GET).length, cloud.seen(POST).length]).toEqual([3, 1])
  })
})

describe('connections', () => {
  test('they are reused', async () => {
    const { cloud, neutron } = await start()
    cloud.on(POST, OK)
    for (let i = 0; i < 20; i++) await neutron.post(['ports'], {})
    expect(new Set(cloud.requests.map(({ port }) => port)).size).toBeLessThan(4)
  })

  test('a server that closes them unannounced fails no POST', async () => {
    const { cloud, neutron } = await start()
    const answered = new Set<number | undefined>()
    const oncePerConnection = ({ port }: { port?: number }) => (answered.has(port) ? 'drop' : answered.add(port) && OK)
    cloud.on(GET, oncePerConnection)
    cloud.on(POST, oncePerConnection)
    for (let i = 0; i < 4; i++) await neutron.get(['ports'])
    for (let i = 0; i < 10; i++) expect(await neutron.post(['ports'], {})).toEqual(OK.body)
    expect(cloud.seen(POST)).toHaveLength(10)
  })

  test('an oversized answer is cut off', async () => {
    const { cloud, neutron } = await start({ responseBytes: 10_000 })
    cloud.on(GET, { body: { padding: 'x'.repeat(100_000) } })
    await expect(neutron.get(['ports'])).rejects.toThrow('more than 10000 bytes')
  })

  test('a redirect is followed on the same host, and the token goes to no other', async () => {
    const { cloud, neutron } = await start()
    const to = (location: string) => ({ status: 307, headers: { location } })
    cloud.on('GET /moved', OK)
    cloud.on(GET, to('/moved'), to(`http://localhost:${cloud.port}/moved`), to('/neutron/v2.0/ports'))
    expect(await neutron.get(['ports'])).toEqual(OK.body)
    await expect(neutron.get(['ports'])).rejects.toThrow('redirects to http://localhost')
    await expect(neutron.get(['ports'])).rejects.toThrow('not followed')
    expect(cloud.seen('GET /moved')).toHaveLength(1)
  })
})

describe('a 404', () => {
  const ID = { 'x-openstack-request-id': 'req-1' }
  const NEUTRONS = { NeutronError: { type: 'PortNotFound', message: 'Port p could not be found.', detail: '' } }
  const elsewhere = (location: string) => ({ status: 307, headers: { location } })

  async function answering(answer: Answer) {
    const { cloud, neutron } = await start()
    for (const method of ['GET', 'DELETE']) {
      for (const path of ['ports', 'ports/p', 'ports/q']) cloud.on(`${method} /neutron/v2.0/${path}`, answer)
      for (const path of ['/maintenance', '/moved/p']) cloud.on(`${method} ${path}`, { status: 404, body: NEUTRONS })
    }
    return { cloud, neutron }
  }

  test.each<Answer>([
    { status: 404 },
    { status: 404, body: {} },
    { status: 404, body: { message: 'no Route matched with those values', request_id: 'a1b2' } },
    { status: 404, body: { error_code: 'APIGW.0101', error_msg: 'The API does not exist', request_id: 'a1b2' } },
    { status: 404, body: { error: { code: 404, message: 'Not found', status: 'NOT_FOUND' } } },
    { status: 404, headers: { 'x-request-id': 'a1b2' }, body: '404 page not found' },
    { status: 404, headers: ID, body: { itemNotFound: { code: 404, message: 'Not found' } } },
    { status: 404, headers: ID, body: '<h1>Not Found</h1>' },
    elsewhere('/maintenance'),
  ])('such as %j is not the word of Neutron, and makes nothing gone', async (answer) => {
    const { neutron } = await answering(answer)
    const calls = [
      neutron.find(['ports', 'p']),
      neutron.delete(['ports', 'p']),
      neutron.read('ports', 'p'),
      neutron.read('ports', 'q'),
      neutron.list(['ports'], 'ports'),
      neutron.isListed('ports', {}, 'p'),
    ]
    const reason = { category: 'Transport', status: undefined, message: expect.stringContaining('did not come from') }
    expect(await Promise.allSettled(calls)).toMatchObject(calls.map(() => ({ reason })))
  })

  test.each<Answer>([{ status: 404, body: NEUTRONS }, { status: 404, headers: ID }, elsewhere('/moved/p')])(
    'such as %j means gone',
    async (answer) => {
      const { neutron } = await answering(answer)
      expect([await neutron.read('ports', 'p'), await neutron.delete(['ports', 'p'])]).toEqual([undefined, false])
    },
  )

  test('for HEAD counts only with a request id', async () => {
    const { cloud, neutron } = await start()
    cloud.on('HEAD /neutron/v2.0/ports/p', { status: 404 }, { status: 404, headers: ID })
    await expect(neutron.head(['ports', 'p'])).rejects.toThrow('did not come from Neutron')
    expect(await neutron.head(['ports', 'p'])).toBeUndefined()
  })

  test("for all of a service's paths does not make it an old version", async () => {
    const cloud = await scriptedCloud()
    const document = { body: { version: { id: 'v2.1', min_version: '2.1', version: '2.100' } } }
    cloud.on('GET /nova/v2.1/', { status: 404 }, document)
    for (const path of ['/nova/', '/nova/v2.1/limits']) cloud.on(`GET ${path}`, { status: 404 })
    const nova = await cloud.service('compute')
    await expect(nova.supports('2.60')).rejects.toThrow('did not come from Nova')
    expect(await nova.supports('2.60')).toBe(true)
  })
})

test.each<Answer>([
  { status: 403, body: 'internal words' },
  { status: 404, body: '<p>internal words</p>' },
  { status: 400, body: { message: 'internal words' } },
  { status: 409, body: { internal: 'words' } },
  { status: 500, body: { error: { code: 500, message: 'internal words' } } },
  { status: 403, body: { kind: 'Status', message: 'internal words', code: 403 } },
  { status: 200, body: 'internal words' },
])('the body of %j, which is no OpenStack error, is not quoted', async (answer) => {
  const { cloud, neutron } = await start()
  cloud.on(GET, answer)
  cloud.on('POST /v3/auth/tokens', answer)
  cloud.keys.set('OS_USERNAME', 'another')
  for (const call of [() => neutron.get(['ports']), cloud.connect]) {
    const error = await call().catch((caught: unknown) => caught)
    expect(error).toBeInstanceOf(Error)
    expect(inspect(error)).not.toMatch(/internal[ '"]|words/)
  }
})

describe("a namespace's budget for answers", () => {
  const padding = 'x'.repeat(40_000)

  test('is shared by its stacks, spares other namespaces, and is given back', async () => {
    const { cloud, arrived } = await start({ namespaceBytes: 70_000 })
    const [slow, next, neighbour] = await Promise.all(
      ['a/slow', 'a/next', 'b/web'].map((owner) => cloud.service('network', owner)),
    )
    cloud.on(GET, 'hold', { body: { padding } })
    const unfinished = slow!.get(['ports'])
    await arrived(GET)
    const { response } = cloud.seen(GET)[0]!
    response.write(`{"padding": "${padding}`)
    await vi.waitFor(
      () => expect(next!.get(['ports'])).rejects.toThrow('70000 bytes at once (--max-namespace-bytes)'),
      20_000,
    )
    expect(await neighbour!.get(['ports'])).toEqual({ padding })
    response.end('"}')
    expect([await unfinished, await next!.get(['ports'])]).toEqual([{ padding }, { padding }])
  })

  test('covers all pages of a list, and what an answer takes once parsed', async () => {
    const { cloud, neutron } = await start({ namespaceBytes: 100_000 })
    cloud.on(GET, () => ({ body: { ports: [{ padding }], next: `?marker=${cloud.requests.length}` } }))
    await expect(neutron.list(['ports'], 'ports')).rejects.toThrow('--max-namespace-bytes')
    cloud.on(GET, { body: Array.from({ length: 5000 }, () => ({})) }, { body: { padding } })
    await expect(neutron.get(['ports'])).rejects.toThrow('--max-namespace-bytes')
    expect(await neutron.get(['ports'])).toEqual({ padding })
  })
})

describe('sharing an endpoint', () => {
  test('a small stack does not wait behind a large one', async () => {
    const { cloud, neutron } = await start({ concurrency: 1, peakConcurrency: 1 })
    const small = await cloud.service('network', 'small')
    cloud.on(POST, OK)
    const large = Array.from({ length: 30 }, () => neutron.post(['ports'], 'large'))
    await Promise.all([...large, small.post(['ports'], 'small'), small.post(['ports'], 'small')])
    expect(cloud.seen(POST).findLastIndex(({ body }) => body === '"small"')).toBeLessThan(6)
  })

  test('a stack whose requests hang leaves room for others, within one bound', async () => {
    const { cloud, neutron, arrived } = await start({ concurrency: 4, peakConcurrency: 4 })
    const other = await cloud.service('network', 'other')
    cloud.on(POST, 'hold')
    cloud.on(GET, OK)
    void Promise.allSettled(Array.from({ length: 10 }, () => neutron.post(['ports'], {})))
    await arrived(POST, 3)
    expect(await other.get(['ports'])).toEqual(OK.body)
    void Promise.allSettled(Array.from({ length: 10 }, () => other.post(['ports'], {})))
    await arrived(POST, 4)
    await setTimeout(50)
    expect(cloud.seen(POST)).toHaveLength(4)
  })
})

describe('stopping', () => {
  test('a queued POST is never sent, and one in flight is seen through', async () => {
    const { cloud, neutron, stop, arrived } = await start({ concurrency: 1, peakConcurrency: 1 })
    cloud.on(POST, 'hold', OK)
    const [flying, queued] = [neutron.post(['ports'], {}), neutron.post(['ports'], {})]
    await arrived(POST)
    stop.abort('stopped')
    await expect(queued).rejects.toBe('stopped')
    await expect(neutron.post(['ports'], {})).rejects.toBe('stopped')
    cloud.seen(POST)[0]?.response.end('{"id": 1}')
    expect(await flying).toEqual({ id: 1 })
    await (await cloud.service('network')).post(['ports'], {})
    expect(cloud.seen(POST)).toHaveLength(2)
  })

  test('abandoning drops a POST in flight', async () => {
    const { cloud, neutron, stop, abandon, arrived } = await start()
    cloud.on(POST, 'hold')
    const flying = neutron.post(['ports'], {})
    await arrived(POST)
    const closed = cloud.seen(POST).map(({ response }) => once(response, 'close'))
    stop.abort('stopped')
    abandon.abort('abandoned')
    await expect(flying).rejects.toBe('abandoned')
    await Promise.all(closed)
  })

  test.each<Answer>(['hold', fault(429, 'Later', { 'retry-after': '200' })])(
    'a read ends during %j',
    async (answer) => {
      const { cloud, neutron, stop, arrived } = await start()
      cloud.on(GET, answer)
      const reading = neutron.get(['ports'])
      await arrived(GET)
      stop.abort('stopped')
      await expect(reading).rejects.toBe('stopped')
    },
  )
})
