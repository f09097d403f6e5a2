import { writeFileSync } from 'node:fs'
import { request } from 'node:http'
import { join } from 'node:path'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { type RunningDashboard, startDashboard } from '../../../testbed/dashboard/dashboard.ts'
import { freePort, temporaryFolder } from '../../../testbed/process/process.ts'
import { builtPlugin, runPlugin } from './built.ts'

const folder = temporaryFolder('dashboard')
const kubeconfig = join(folder.path, 'kubeconfig')
let dashboard: RunningDashboard
let url: URL
let server: string

// No API server listens there, and none of this needs one.
beforeAll(async () => {
  server = `https://127.0.0.1:${await freePort()}`
  const config = {
    'current-context': 'none',
    clusters: [{ name: 'none', cluster: { server } }],
    users: [{ name: 'none', user: { token: 'none' } }],
    contexts: [{ name: 'none', context: { cluster: 'none', user: 'none' } }],
  }
  writeFileSync(kubeconfig, JSON.stringify(config))
  dashboard = await startDashboard(await builtPlugin(), kubeconfig)
  url = new URL(dashboard.url)
  const other = {
    'current-context': 'other',
    clusters: [...config.clusters, { name: 'other', cluster: { server: `https://127.0.0.1:${await freePort()}` } }],
    contexts: [...config.contexts, { name: 'other', context: { cluster: 'other', user: 'none' } }],
  }
  writeFileSync(kubeconfig, JSON.stringify({ ...config, ...other }))
})

afterAll(async () => {
  await dashboard.daemon.kill()
  folder.remove()
})

/** `fetch` would not send these headers as they are. */
function send(path: string, headers: object = {}, body?: object) {
  const usual = body ? { origin: url.origin, 'content-type': 'application/json' } : {}
  const all = Object.entries({ ...usual, ...headers }).filter(([, value]) => value !== undefined)
  return new Promise<{ status?: number; headers: any; text: string }>((resolve, reject) => {
    request(
      new URL(path, url),
      { method: body ? 'POST' : 'GET', headers: Object.fromEntries(all) as any },
      (response) => {
        const { statusCode: status, headers: answered } = response
        response.toArray().then((chunks) => resolve({ status, headers: answered, text: chunks.join('') }), reject)
      },
    )
      .on('error', reject)
      .end(body && JSON.stringify(body))
  })
}

test('it prints one line, with a loopback URL that holds a token', () => {
  expect(dashboard.daemon.logs()).toMatch(/^The dashboard is at http:\/\/127\.0\.0\.1:\d+\/[0-9a-f]{48}\/\n$/)
})

test.each(['/', '/api/stacks', '/assets/main.js', `/${'0'.repeat(48)}/`])('%s needs the token', async (path) => {
  for (const answer of [await send(path), await send(path, {}, {})]) {
    expect(answer.status).toBe(403)
    expect(JSON.stringify(answer)).not.toContain(url.pathname.slice(1, -1))
  }
})

test.each([
  [{}, 200],
  [{ host: 'other.example' }, 403],
  [{ origin: 'http://other.example' }, 403],
  [{ origin: 'http://127.0.0.1:1' }, 403],
  [{ origin: 'null' }, 403],
  [{ origin: undefined }, 403],
  [{ 'sec-fetch-site': 'same-site' }, 403],
  [{ 'content-type': 'text/plain' }, 415],
])('a call with the token and %o gets %i', async (headers, status) => {
  expect((await send('api/templateVersions', headers, {})).status).toBe(status)
})

test('another site may link to a page, and may not embed or read one', async () => {
  const from = (destination: string) => ({ 'sec-fetch-site': 'cross-site', 'sec-fetch-dest': destination })
  expect((await send('create', from('document'))).status).toBe(200)
  expect((await send('create', from('iframe'))).status).toBe(403)
  expect((await send('assets/main.js', from('script'))).status).toBe(403)
  expect((await send('api/stacks', from('document'))).status).toBe(403)
})

test('pages have a strict policy, and nothing of the request in them', async () => {
  const { headers, text } = await send('stacks/a/%3Cb%3Emarkup')
  expect(headers['content-security-policy']).toMatch(/^default-src 'none'; script-src 'self'; .*frame-ancestors 'none'/)
  expect(headers['content-security-policy']).not.toMatch(/unsafe|\*|http/)
  expect(headers).toMatchObject({ 'referrer-policy': 'no-referrer', 'x-content-type-options': 'nosniff' })
  expect(text).not.toContain('markup')
  expect((await send('assets/..%2Fmain.cjs')).status).toBe(404)
})

test('a draft reads nothing from the disk', async () => {
  const text = `heat_template_version: 2021-04-16\noutputs: {a: {value: {get_file: ${kubeconfig}}}}`
  const lists = { environments: [], chosenUrls: [], removedEnvironments: [], parameters: [], clearedParameters: [] }
  const draft = {
    ...lists,
    namespace: 'a',
    name: '',
    template: 't.yaml',
    files: [{ path: 't.yaml', base64: btoa(text) }],
  }
  expect(JSON.parse((await send('api/checkDraft', {}, draft)).text)).toMatchObject({
    missing: [kubeconfig],
    errors: [{ place: { file: 't.yaml', line: 2 } }],
  })
})

test('an edit goes to the cluster that the pages show, although another context has become the current one', async () => {
  for (const task of ['stack', 'openDraft'])
    expect((await send(`api/${task}`, {}, { namespace: 'a', name: 'b' })).text).toContain(`Kubernetes at ${server}:`)
})

test('bad input, and a cluster that does not answer, are named', async () => {
  expect(await send('api/stack', {}, { namespace: 'a', name: '../b' })).toMatchObject({
    status: 400,
    text: expect.stringContaining('Kubernetes names'),
  })
  expect((await send('api/constructor', {}, {})).status).toBe(404)
  expect((await send('api/stack', {}, { namespace: 'a', name: 'b' })).text).toContain('cannot reach Kubernetes at')
  const start = (port: string) => runPlugin(['dashboard', '--kubeconfig', kubeconfig, '--port', port])
  expect(await start(url.port)).toMatchObject({ code: 1, stderr: expect.stringContaining('it is in use') })
  expect(await start('70000')).toMatchObject({ code: 1, stderr: expect.stringContaining('at most 65535') })
})
