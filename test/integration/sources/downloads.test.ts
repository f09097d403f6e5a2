import type { RequestListener } from 'node:http'
import { describe, expect, onTestFinished, test } from 'vitest'
import { Downloads } from '../../../src/sources/downloads.ts'
import { Fetcher } from '../../../src/sources/fetcher.ts'
import { DEFAULT_LIMITS } from '../../../src/hot/core/limits.ts'
import { ByteBudget } from '../../../src/runtime/byte-budget.ts'
import { NetworkPolicy } from '../../../src/openstack/http/network-guard.ts'
import { webServer } from '../../../testbed/cloud/web-server.ts'

function downloader({ allowed = ['127.0.0.1/32'], patienceMillis = 30_000 } = {}) {
  const fetcher = new Fetcher(new NetworkPolicy(allowed))
  onTestFinished(() => fetcher.close())
  const downloads = new Downloads(fetcher, { ...DEFAULT_LIMITS, templateBytes: 1000 }, patienceMillis)
  return async (url: string) => String(await downloads.get('spec.template', url, new AbortController().signal))
}

const serve = (listener: RequestListener, host?: string) => webServer(listener, onTestFinished, host)
const redirectTo = (location: string) => serve((_request, response) => response.writeHead(302, { location }).end())

describe('a download', () => {
  test('follows a redirect', async () => {
    const target = await serve((_request, response) => response.end('template'))
    expect(await downloader()(await redirectTo(target))).toBe('template')
  })

  test('never connects to an address that is not allowed, not after a redirect either', async () => {
    let asked = 0
    const target = await serve((_request, response) => response.end(`${++asked}`), '127.0.0.2')
    await expect(downloader()(target)).rejects.toThrow('--allow-network 127.0.0.2/32')
    await expect(downloader()(await redirectTo(target))).rejects.toThrow('--allow-network 127.0.0.2/32')
    expect(asked).toBe(0)
  })

  test("counts against its namespace's budget for as long as it is kept", async () => {
    const url = await serve((_request, response) => response.end('x'.repeat(600)))
    const [fetcher, budget] = [new Fetcher(new NetworkPolicy(['127.0.0.1/32'])), new ByteBudget('downloads', 1000)]
    onTestFinished(() => fetcher.close())
    const of = (owner: string) => new Downloads(fetcher, DEFAULT_LIMITS, undefined, { budget, owner })
    const get = (downloads: Downloads) => downloads.get('spec.template', url, new AbortController().signal)
    const first = of('a/first')
    await get(first)
    await expect(get(of('a/second'))).rejects.toThrow('at most 1000 bytes at once (--max-namespace-bytes)')
    expect(await get(of('b/first'))).toHaveLength(600)
    first.clear()
    expect(await get(of('a/second'))).toHaveLength(600)
  })

  test('ends a loop of redirects', async () => {
    await expect(downloader()(await redirectTo('/again'))).rejects.toThrow(/redirect/i)
  })

  test('stops at the size limit, without waiting for the end', async () => {
    const endless = await serve((_request, response) => void response.write('x'.repeat(1001)))
    await expect(downloader()(endless)).rejects.toThrow('larger than 1000 bytes')
  })

  test('stops at the time limit', async () => {
    const stuck = await serve((_request, response) => void response.write('x'))
    await expect(downloader({ patienceMillis: 200 })(stuck)).rejects.toThrow('took more than 0.2s')
  })

  test('stops when one stack has fetched too much', async () => {
    const origin = await serve((_request, response) => response.end('x'.repeat(1000)))
    const get = downloader()
    for (let index = 0; index < 8; index++) await get(`${origin}/${index}`)
    await expect(get(`${origin}/more`)).rejects.toThrow('at most 1000 files and 8000 bytes')
  })

  test("stops in the file that would pass the stack's limit", async () => {
    const origin = await serve((_request, response) => response.end('x'.repeat(900)))
    const get = downloader()
    for (let index = 0; index < 8; index++) await get(`${origin}/${index}`)
    await expect(get(`${origin}/more`)).rejects.toThrow("the stack's downloads larger than 8000 bytes")
  })

  test('keeps passwords and queries out of its messages', async () => {
    const origin = await serve((_request, response) => response.writeHead(403).end())
    await expect(downloader()(`${origin}/a.yaml?token=t`)).rejects.toThrow(
      `${origin}/a.yaml: the server answered HTTP 403`,
    )
    await expect(downloader()(origin.replace('//', '//user:word@'))).rejects.toThrow(
      'cannot hold a user name or password',
    )
  })
})
