import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { connect } from 'node:net'
import { join } from 'node:path'
import { Agent, request } from 'undici'
import { expect, onTestFinished, test, vi } from 'vitest'
import { SignalRouter } from '../../../src/engine/state/signal-router.ts'
import { readState } from '../../../src/engine/state/state.ts'
import { catalogue } from '../../../src/resources/catalogue.ts'
import { BODY_BYTES, SignalHandler, REQUEST_RATE } from '../../../src/signals/endpoint.ts'
import { InboxConsumer } from '../../../src/signals/consumer.ts'
import { Inbox, type InboxStore } from '../../../src/signals/inbox.ts'
import { messagesIn } from '../../../src/signals/message.ts'
import { listen, type ListenOptions } from '../../../src/signals/server.ts'
import { BatchThrottle } from '../../../src/signals/batch-throttle.ts'
import { TokenBuckets } from '../../../src/runtime/token-bucket.ts'
import { freePort, outputOf, temporaryFolder } from '../../../testbed/process/process.ts'
import { Guested, heat, ref, SIGNAL_URL } from './guest.ts'

class MemoryInbox implements InboxStore {
  entries = new Map<string, Buffer>()
  writes = 0
  /** Runs after a write has taken effect, before it is answered. */
  afterWrite = async () => {}
  async read() {
    return { version: String(this.writes), entries: new Map(this.entries) }
  }
  async add(entries: ReadonlyMap<string, Buffer>, version: string) {
    if (version !== String(this.writes)) return false
    this.entries = new Map([...this.entries, ...entries])
    this.writes++
    await this.afterWrite()
    return true
  }
  async remove(ids: readonly string[]) {
    for (const id of ids) this.entries.delete(id)
    this.writes++
  }
  get bodies() {
    return messagesIn(this.entries).map(({ body }) => body.toString())
  }
}

async function serving(options: Partial<ListenOptions> = {}) {
  const stack = new Guested()
  const job = heat('SoftwareDeployment', { server: ref('server'), signal_transport: 'NO_SIGNAL', name: '<a&b>' })
  await stack.apply({ resources: { handle: heat('WaitConditionHandle'), server: heat('DeployedServer'), job } })
  const inbox = new MemoryInbox()
  const read = vi.fn(
    async () => new SignalRouter({ state: readState(stack.store.documents), catalogue, signalUrl: SIGNAL_URL }),
  )
  const version = ({ name }: { name: string }) => (name === 'test' ? String(stack.store.writes) : undefined)
  const endpoint = new SignalHandler({ states: { version, read }, inboxOf: () => inbox, onError() {} })
  const port = await freePort()
  const listener = await listen(endpoint, { host: '127.0.0.1', port, onError() {}, ...options })
  onTestFinished(() => listener.close())
  const base = `http://127.0.0.1:${port}/prefix/shop`
  const url = async (path: string) => `${base}/test/${await stack.token(path)}`
  return { stack, inbox, read, port, base, handle: await url('handle'), server: await url('server') }
}

async function call(url: string, method = 'POST', body?: string) {
  const response = await request(url, { method, body })
  const { date: _, ...headers } = response.headers
  return { status: response.statusCode, headers, text: await response.body.text() }
}

test('a signal is stored before its 200, and many at once share writes', async () => {
  const { handle, inbox } = await serving()
  const bodies = Array.from({ length: 40 }, (_, id) => JSON.stringify({ id }))
  await Promise.all(
    bodies.map(async (body, index) => {
      expect((await call(`${handle}?ignored`, index % 2 ? 'PUT' : 'POST', body)).status).toBe(200)
      expect(inbox.bodies).toContain(body)
    }),
  )
  expect(inbox.writes).toBeLessThan(bodies.length)
})

test('a wrong token, an unknown stack and a stray path get one answer, and a flood of them reads little', async () => {
  const { base, handle, read, inbox } = await serving()
  const wrong = Array.from({ length: 100 }, (_, index) => `${base}/test/${String(index).padStart(64, '0')}`)
  const urls = [...wrong, handle.replace('/test/', '/other/'), `${base}/`, `${handle}0`]
  const answers = await Promise.all(urls.map((url) => call(url)))
  expect(answers[0]?.status).toBe(404)
  expect(new Set(answers.map((answer) => JSON.stringify(answer))).size).toBe(1)
  expect(read.mock.calls.length).toBeLessThan(10)
  expect(inbox.writes).toBe(0)
})

test('a token stops working when its resource goes', async () => {
  const { stack, handle } = await serving()
  expect((await call(handle)).status).toBe(200)
  await stack.apply({ resources: {} })
  expect((await call(handle)).status).toBe(404)
})

test('a bad request is told why, and nothing is stored', async () => {
  const { handle, server, inbox } = await serving()
  expect(await call(handle, 'POST', '{status: SUCCESS}')).toMatchObject({
    status: 400,
    text: expect.stringContaining('not JSON'),
  })
  expect(await call(handle, 'POST', '{"status": 1}')).toMatchObject({
    status: 400,
    text: expect.stringContaining('SUCCESS or'),
  })
  expect((await call(handle, 'GET')).status).toBe(405)
  expect((await call(server, 'POST')).status).toBe(405)
  const big = ['-s', '-w', ' %{http_code}', '--data-binary', '@-', handle]
  for (const extra of [[], ['-H', 'Transfer-Encoding: chunked']]) {
    expect(await outputOf('curl', [...big, ...extra], { input: ' '.repeat(BODY_BYTES + 1) })).toMatch(/ 413$/)
  }
  expect(inbox.writes).toBe(0)
})

test("a server's metadata is JSON, or XML for the cfn collector", async () => {
  const { server } = await serving()
  const plain = JSON.parse((await call(server, 'GET')).text)
  expect(plain.deployments[0].name).toBe('<a&b>')
  const { text } = await call(`${server}?Action=DescribeStackResource`, 'GET')
  expect(JSON.parse(/<Metadata>([^<&]*)<\/Metadata>/.exec(text)![1]!)).toEqual(plain)
})

test('idle connections are closed, and cannot lock a guest out', async () => {
  const { port, handle } = await serving({ limits: { connections: 5, connectionMillis: 3000 } })
  const idle = Array.from({ length: 5 }, () => connect(port, '127.0.0.1').resume())
  const closed = idle.map((socket) => once(socket, 'close'))
  await Promise.all(idle.map((socket) => once(socket, 'connect')))
  expect((await call(handle)).status).toBe(200)
  await Promise.all(closed)
})

test('it speaks TLS', async () => {
  const folder = temporaryFolder('tls')
  onTestFinished(() => folder.remove())
  const [cert, key] = [join(folder.path, 'cert'), join(folder.path, 'key')]
  const kind = 'req -x509 -newkey ed25519 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1'.split(' ')
  await outputOf('openssl', [...kind, '-out', cert, '-keyout', key])
  const { handle } = await serving({ certificate: { cert, key } })
  const dispatcher = new Agent({ connect: { ca: readFileSync(cert) } })
  expect((await request(handle.replace('http:', 'https:'), { method: 'POST', dispatcher })).statusCode).toBe(200)
  await dispatcher.destroy()
})

test('each token has a rate of its own, which recovers', () => {
  const limit = new TokenBuckets<string>(REQUEST_RATE)
  const taken = (key: string, now: number) => Array.from({ length: 2000 }).filter(() => limit.take(key, 1, now)).length
  expect([taken('a', 0), taken('b', 0), taken('a', 1000), taken('a', 100_000)]).toEqual([1000, 1000, 20, 1000])
})

test('two replicas lose none of each other’s signals, and a write whose answer was lost counts once', async () => {
  const store = new MemoryInbox()
  store.afterWrite = vi.fn(async () => {}).mockRejectedValueOnce(new Error('lost'))
  const replicas = [new Inbox(store), new Inbox(store)]
  await Promise.all(['0', '1', '2', '3'].map((body, index) => replicas[index % 2]!.post('token', Buffer.from(body))))
  expect(store.bodies.toSorted()).toEqual(['0', '1', '2', '3'])
})

test("one resource's flood leaves room in the inbox for another", async () => {
  const inbox = new Inbox(new MemoryInbox())
  const flood = Array.from({ length: 300 }, () => inbox.post('noisy', Buffer.from('{}'), { timeoutMillis: 100 }))
  const [outcomes] = await Promise.all([Promise.allSettled(flood), inbox.post('quiet', Buffer.from('{}'))])
  expect(outcomes.filter(({ status }) => status === 'fulfilled')).toHaveLength(192)
  expect(outcomes.at(-1)).toMatchObject({ reason: { status: 503 } })
})

test('a signal leaves the inbox only once it is heard, and what is no signal leaves at once', async () => {
  const store = new MemoryInbox()
  await new Inbox(store).post('token', Buffer.from('{}'))
  store.entries.set('junk', Buffer.from('junk'))
  const heard: string[] = []
  const feed = new InboxConsumer(store, { onSignals() {}, handledIds: () => heard, onError() {} })
  onTestFinished(() => feed.close())
  await feed.load()
  feed.stackChanged()
  await vi.waitUntil(() => !store.entries.has('junk'), 30_000)
  expect([...store.entries.keys()]).toEqual([feed.signals[0]!.id])
  heard.push(feed.signals[0]!.id)
  feed.stackChanged()
  await vi.waitUntil(() => store.entries.size === 0, 30_000)
})

test('a full inbox reaches the engine in order, in slices between which other work runs', async () => {
  const store = new MemoryInbox()
  const inbox = new Inbox(store)
  const bodies = Array.from({ length: 100 }, (_, index) => index)
  await Promise.all(bodies.map((body) => inbox.post('token', Buffer.from(String(body)))))
  const turns: (number | 'other work')[] = []
  const onSignals = () => {
    turns.push(feed.signals.length)
    setImmediate(() => turns.push('other work'))
  }
  const feed = new InboxConsumer(store, { onSignals, handledIds: () => [], onError() {} })
  onTestFinished(() => feed.close())
  feed.inboxChanged()
  await vi.waitUntil(() => turns.length === 8, 30_000)
  expect(turns).toEqual([32, 64, 96, 100].flatMap((count) => [count, 'other work']))
  expect(feed.signals.map(({ body }) => Number(body))).toEqual(bodies)
})

test('batches come further apart while signals keep coming, and at once again after a quiet spell', () => {
  const pace = new BatchThrottle()
  onTestFinished(() => pace.close())
  const rests = [1, 100, 100, 100, 0, 1].map((signals) => {
    pace.afterBatch(signals, 0)
    return pace.waitMillis(0)
  })
  expect(rests).toEqual([205, 705, 1000, 1000, 200, 205])
})

test('flooded stacks share a twentieth of the time, however many they are, and a quiet one does not wait', () => {
  const flooded = Array.from({ length: 10 }, () => new BatchThrottle())
  onTestFinished(() => flooded.forEach((pace) => pace.close()))
  for (const pace of [...flooded, ...flooded]) {
    pace.charge(50)
    pace.afterBatch(192, 0)
  }
  expect(flooded.reduce((share, pace) => share + 50 / pace.waitMillis(0), 0)).toBeCloseTo(1 / 20)
  expect(new BatchThrottle().waitMillis(0)).toBe(0)
})
