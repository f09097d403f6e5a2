import { PassThrough, Readable } from 'node:stream'
import { expect, onTestFinished } from 'vitest'
import { ROUTES } from '../../../../src/heat-api/routes/routes.ts'
import { type HeatClient, send } from '../../../../testbed/heat-api/client.ts'
import { DEMO } from '../../../../testbed/simulator/accounts.ts'
import { BASE_URL, type Installation, type InstalledTest, SMALL_BODY_BYTES } from '../installation.ts'
import { network, PATIENCE, template } from '../tenants.ts'

const MEBIBYTE = 1024 * 1024

/** A good request to /validate of exactly this many bytes. */
const bodyOf = (bytes: number) => JSON.stringify({ template: template() }).padEnd(bytes)

async function onStrict(site: Installation, name: string): Promise<HeatClient> {
  return (await site.user(name, site.strict)).with({ ca: site.strict.ca })
}

function times<T>(count: number, work: (index: number) => T): T[] {
  return Array.from({ length: count }, (_, index) => work(index))
}

export function httpCases(test: InstalledTest): void {
  test('version discovery and the probes need no token', async ({ site }) => {
    const { url } = site.api
    const versions = [{ id: 'v1.0', status: 'CURRENT', links: [{ rel: 'self', href: `${url}/v1/` }] }]
    for (const path of ['/', '/versions', '/v1/'])
      expect(await send('GET', url + path)).toMatchObject({ status: 300, body: { versions } })
    for (const path of ['/healthz', '/readyz']) expect((await send('GET', url + path)).status).toBe(200)
    expect(await send('GET', `${url}/metrics`)).toMatchObject({
      status: 404,
      body: { code: 404, error: { type: 'HTTPNotFound' } },
    })
    expect(await send('GET', `${url}/v1/%zz/stacks`)).toMatchObject({ status: 400, body: { code: 400 } })
    expect((await send('GET', url, { headers: { host: 'a.example/<b>' } })).status).toBe(400)
  })

  test('every path answers OPTIONS with its methods, and 405 to another method', async ({ site }) => {
    const demo = await site.user('demo')
    for (const [path, routes] of Map.groupBy(ROUTES, (route) => route.path)) {
      const filled = `${path.replaceAll(':', '')}?a=b`
      const { status, headers } = await demo.send('OPTIONS', filled)
      const allowed = headers.allow?.split(',')
      expect.soft([status, allowed], path).toEqual([204, expect.arrayContaining(routes.map(({ method }) => method))])
      const other = ['GET', 'POST', 'PUT', 'DELETE', 'TRACE'].find((method) => !allowed?.includes(method))!
      expect
        .soft(await demo.send(other, filled), `${other} ${path}`)
        .toMatchObject({ status: 405, headers: { allow: headers.allow } })
    }
  })

  test('it speaks only TLS when it has a certificate, and links to --url', async ({ site }) => {
    const other = await onStrict(site, 'other')
    const { status, headers } = await other.send('POST', '/stacks', { stack_name: 'secure', ...network('secure') })
    expect([status, headers.location]).toEqual([
      201,
      expect.stringContaining(`${BASE_URL}/v1/${other.options.projectId}/stacks/secure/`),
    ])
    await expect(send('GET', site.strict.url.replace('https:', 'http:'))).rejects.toThrow(/closed|ECONNRESET/)
  })

  test('a body or a file past its limit gets 413 with that limit', async ({ site }) => {
    const [demo, admin] = [await site.user('demo'), await onStrict(site, 'admin')]
    for (const [client, limit] of [
      [admin, SMALL_BODY_BYTES],
      [demo, 4 * MEBIBYTE],
    ] as const) {
      for (const wrap of [(text: string) => text, (text: string) => Readable.from([text])]) {
        expect((await client.send('POST', '/validate', wrap(bodyOf(limit)))).status).toBe(200)
        expect(await client.send('POST', '/validate', wrap(bodyOf(limit + 1)))).toMatchObject({
          status: 413,
          body: { error: { type: 'RequestLimitExceeded', message: expect.stringContaining(`${limit} bytes`) } },
        })
      }
    }
    const large = (bytes: number) => ({ template: template(), files: { a: 'a'.repeat(bytes), b: 'b'.repeat(bytes) } })
    const refusal = await demo.send('POST', '/stacks', { stack_name: 'large', ...large(1_000_001) })
    expect([refusal.status, refusal.text]).toEqual([413, expect.stringContaining('1000000 bytes')])
    const stack = await demo.build('large', large(1_000_000))
    expect((await demo.get(`${stack}/files`)).b).toHaveLength(1_000_000)
    // As in Heat, a file may have any name.
    await demo.build('odd-names', { template: template(), files: { '': 'a', ['b'.repeat(5000)]: 'b' } })
  })

  test("a project's large bodies take turns, and hold up neither its small ones nor another project's", async ({
    site,
  }) => {
    const [demo, other] = [await site.user('demo'), await site.user('other')]
    await demo.get('/stacks')
    const uploads = times(4, () => new PassThrough())
    onTestFinished(() => uploads.forEach((upload) => upload.end()))
    const slow = uploads.map((upload) => (upload.write(bodyOf(100)), demo.send('POST', '/validate', upload)))
    await other.call('POST', '/validate', bodyOf(100_000))
    let status: number | undefined
    const fifth = demo.send('POST', '/validate', bodyOf(100_000)).then((answer) => (status = answer.status))
    await other.call('POST', '/validate', bodyOf(100_000))
    await demo.call('POST', '/validate', bodyOf(100))
    expect(status).toBeUndefined()

    // A caller who hangs up gives the turn back.
    uploads[0]!.destroy(new Error('hung up'))
    await expect(slow[0]).rejects.toThrow('hung up')
    expect(await fifth).toBe(200)
    for (const upload of uploads.slice(1)) upload.end()
    expect(await Promise.all(slow.slice(1))).toMatchObject(times(3, () => ({ status: 200 })))
  })

  test('a project past its rate gets 429, and another does not', async ({ site }) => {
    const [demo, other] = [await onStrict(site, 'demo'), await onStrict(site, 'other')]
    const answers = await Promise.all(times(40, () => demo.send('GET', '/stacks')))
    expect(answers.filter(({ status }) => status === 200).length).toBeGreaterThanOrEqual(10)
    expect(answers.find(({ status }) => status !== 200)).toMatchObject({
      status: 429,
      headers: { 'retry-after': '1' },
      body: { error: { message: expect.stringContaining('1 requests per second') } },
    })
    expect((await other.send('GET', '/stacks')).status).toBe(200)
  })

  test('metrics count requests by route, and have nothing that a caller chose', async ({ site }) => {
    await (await onStrict(site, 'other')).send('GET', '/stacks/chosen')
    await send('PURGE', `${site.strict.url}/chosen`, { ca: site.strict.ca })
    const { text } = await send('GET', site.strict.metricsUrl)
    expect(text).toContain(
      'heatstack_api_requests_total{method="GET",route="/v1/:project/stacks/:name",code="404"} 1\n',
    )
    expect(text).toContain(
      'heatstack_api_request_duration_seconds_count{method="GET",route="/v1/:project/stacks/:name"} 1\n',
    )
    expect(text).not.toMatch(new RegExp(`chosen|PURGE|${DEMO.projectId}`))
  })

  test('while Keystone is down a new token gets 503, and not 401', async ({ site }) => {
    const demo = await site.user('demo')
    const stop = site.simulator.intercept(({ service }) => (service === 'identity' ? { answer: 'drop' } : undefined))
    expect(await demo.send('GET', '/stacks').finally(stop)).toMatchObject({
      status: 503,
      headers: { 'retry-after': '1' },
    })
    expect((await demo.send('GET', '/stacks')).status).toBe(200)
  })

  test('a token that Keystone does not let check itself gets 403 with the name of the policy', async ({ site }) => {
    const demo = await site.user('demo')
    const stop = site.simulator.intercept(({ path }) => (path === 'auth/tokens' ? { answer: 403 } : undefined))
    const { status, text } = await demo.send('GET', '/stacks').finally(stop)
    expect([status, text]).toEqual([403, expect.stringContaining('identity:validate_token')])
  })

  test('an address that sends many bad tokens gets 429, but not for a token that is known to be good', async ({
    site,
  }) => {
    const demo = await site.user('demo', site.allProjects)
    await demo.get('/stacks')
    const batch = async () => {
      const answers = await Promise.all(
        times(50, (index) => demo.with({ token: `stale-${index}` }).send('GET', '/stacks')),
      )
      return answers.map(({ status }) => status)
    }
    await expect.poll(batch, { ...PATIENCE, interval: 1 }).toContain(429)
    expect((await demo.send('GET', '/stacks')).status).toBe(200)
  })
}
