import { randomUUID } from 'node:crypto'
import { expect, onTestFinished, vi } from 'vitest'
import type { Route } from '../../../../src/heat-api/routes/route.ts'
import { ROUTES } from '../../../../src/heat-api/routes/routes.ts'
import { byPassword, type HeatClient, logIn } from '../../../../testbed/heat-api/client.ts'
import { DEMO, PASSWORD, TIGHT } from '../../../../testbed/simulator/accounts.ts'
import { startSimulator } from '../../../../testbed/simulator/index.ts'
import type { Installation, InstalledTest } from '../installation.ts'
import { authUrlOf, namespaceFor, network, PATIENCE, PROJECT_LABEL, userOf } from '../tenants.ts'

const isWrite = ({ method, path }: Route) => method !== 'GET' || path.endsWith('/export')
const OF_ONE_STACK = ROUTES.filter(({ path }) => path.startsWith('/stacks/:name'))

let target: Promise<string> | undefined

/** A stack of the project `demo`, so that no refusal is for the lack of one. */
function targetIn(site: Installation): Promise<string> {
  return (target ??= site.user('demo').then((demo) => demo.build('target', network('target'))))
}

/** Each route's status, and the type of its error. */
async function answers(client: HeatClient, stack: string, routes: readonly Route[]) {
  const parts: Record<string, string | undefined> = { name: 'target', id: stack.split('/')[3], resource: 'net' }
  const rows: Record<string, string> = {}
  for (const { method, path } of routes) {
    const filled = path.replaceAll(/:(\w+)/g, (_, name) => parts[name] ?? randomUUID())
    const sent = path.endsWith('/resources/:resource') ? { mark_unhealthy: true } : {}
    const body = path.endsWith('/actions') ? { check: null } : sent
    const answer = await client.send(method, filled, method === 'GET' || method === 'DELETE' ? undefined : body)
    rows[`${method} ${path}`] = `${answer.status} ${answer.body?.error?.type ?? ''}`
  }
  return rows
}

async function expectOnEach(site: Installation, client: HeatClient, expected: string, routes = ROUTES) {
  const stack = await targetIn(site)
  const commandsSoFar = async () => {
    const { generation, annotations } = (await site.stored.heatStack('demo', 'target')).metadata
    return { generation, annotations }
  }
  const before = await commandsSoFar()
  const table = Object.fromEntries(routes.map(({ method, path }) => [`${method} ${path}`, expected]))
  expect(await answers(client, stack, routes)).toEqual(table)
  expect(await commandsSoFar()).toEqual(before)
}

export function accessCases(test: InstalledTest): void {
  test('every route refuses a request without a token', async ({ site }) => {
    const nobody = (await site.user('demo')).with({ token: undefined })
    expect(ROUTES.length).toBeGreaterThanOrEqual(60)
    await expectOnEach(site, nobody, '401 HTTPUnauthorized')
    expect((await nobody.send('GET', '/stacks')).headers['www-authenticate']).toContain(authUrlOf(site.simulator))
  })

  test('every route refuses a token once it has expired, though it was good a moment ago', async ({ site }) => {
    const { timing } = site.simulator
    await targetIn(site)
    const lifetime = timing.tokenLifetimeMillis
    timing.tokenLifetimeMillis = 3000
    const demo = await site.user('demo').finally(() => (timing.tokenLifetimeMillis = lifetime))
    const expiry = Date.now() + 3000
    await demo.send('GET', '/stacks')
    await vi.waitUntil(() => Date.now() > expiry + 50, PATIENCE)
    await expectOnEach(site, demo, '401 HTTPUnauthorized')
  })

  test("every route refuses another Keystone's token for a project of the same id", async ({ site }) => {
    const elsewhere = await startSimulator()
    onTestFinished(() => elsewhere.stop())
    const demo = await userOf(elsewhere, 'demo', site.api.url)
    await expectOnEach(site, demo.with({ headers: { 'x-auth-url': authUrlOf(elsewhere) } }), '401 HTTPUnauthorized')
    expect(elsewhere.requests.map(({ method }) => method)).toEqual(['POST'])
  })

  test('every route refuses a token without a project', async ({ site }) => {
    const { token } = await logIn(authUrlOf(site.simulator), byPassword('demo', PASSWORD))
    await expectOnEach(site, (await site.user('demo')).with({ token }), '403 Forbidden')
  })

  test("every route refuses another project's URL, whatever the headers claim", async ({ site }) => {
    const headers = { 'x-roles': 'admin', 'x-project-id': DEMO.projectId, 'x-identity-status': 'Confirmed' }
    for (const api of [site.api, site.allProjects])
      await expectOnEach(
        site,
        (await site.user('other', api)).with({ projectId: DEMO.projectId, headers }),
        '403 Forbidden',
      )
  })

  test("another project's stack is not found under the caller's own URL", async ({ site }) => {
    const other = await site.user('other', site.allProjects)
    await expectOnEach(site, other, '404 EntityNotFound', OF_ONE_STACK)
    expect(await other.get('/stacks?show_deleted=true&show_nested=true')).toEqual({ stacks: [] })
    expect((await other.send('GET', '/stacks?global_tenant=true')).status).toBe(403)
  })

  test('a reader is refused every write, and no read', async ({ site }) => {
    const reader = await site.user('demo-reader')
    await expectOnEach(site, reader, '403 Forbidden', ROUTES.filter(isWrite))
    const reads = await answers(
      reader,
      await targetIn(site),
      ROUTES.filter((route) => !isWrite(route)),
    )
    expect(Object.entries(reads).filter(([, answer]) => !/^(200|302|404)/.test(answer))).toEqual([
      ['GET /services', '403 Forbidden'],
    ])
  })

  test('every route refuses a project that no namespace is labelled with, or that two are', async ({ site }) => {
    const tight = await site.user('tight')
    const refusal = async (client = tight) => (await client.send('GET', '/stacks')).body.error?.message
    await expectOnEach(site, tight, '403 Forbidden')
    expect(await refusal()).toContain(`${PROJECT_LABEL}=${TIGHT.projectId}`)

    await site.cluster.apply(namespaceFor('first', 'tight'))
    await expect.poll(() => refusal(), PATIENCE).toBeUndefined()
    await site.cluster.apply(namespaceFor('second', 'tight'))
    const onAllProjects = tight.with({ url: site.allProjects.url })
    for (const client of [tight, onAllProjects]) {
      await expect.poll(() => refusal(client), PATIENCE).toContain('several namespaces')
      await expectOnEach(site, client, '403 Forbidden')
    }
    await site.cluster.kubectl(['label', 'namespace', 'first', 'second', `${PROJECT_LABEL}-`])
    await expect.poll(() => refusal(), PATIENCE).toContain('is not served here')
  })

  test('with --all-projects, a project gets its namespace with its first stack, and never takes one over', async ({
    site,
  }) => {
    const [tight, name] = [await site.user('tight', site.allProjects), `heat-${TIGHT.projectId}`]
    await expect.poll(() => tight.get('/stacks').catch(String), PATIENCE).toEqual({ stacks: [] })
    expect(await site.cluster.get('namespace', name)).toBeUndefined()
    await tight.remove(await tight.build('first', network('first')))
    expect((await site.cluster.get('namespace', name)).metadata.labels[PROJECT_LABEL]).toBe(TIGHT.projectId)

    await site.cluster.kubectl(['label', 'namespace', name, `${PROJECT_LABEL}-`])
    await expect.poll(() => tight.get('/stacks?show_deleted=true'), PATIENCE).toEqual({ stacks: [] })
    const { status, text } = await tight.send('POST', '/stacks', { stack_name: 'second', ...network('second') })
    expect([status, text]).toEqual([403, expect.stringContaining('lacks the label')])
  })

  test('without --all-projects, an administrator has only their own project', async ({ site }) => {
    const admin = await site.user('admin')
    await expectOnEach(site, admin.with({ projectId: DEMO.projectId }), '403 Forbidden')
    await expectOnEach(site, admin, '404 EntityNotFound', OF_ONE_STACK)
    expect(await admin.get('/stacks')).toEqual({ stacks: [] })
    expect((await admin.send('GET', '/stacks?global_tenant=true')).status).toBe(403)
  })

  test("with --all-projects, an administrator reads every project's stacks", async ({ site }) => {
    const [stack, admin] = [await targetIn(site), await site.user('admin', site.allProjects)]
    const { stacks } = await admin.get('/stacks?global_tenant=true')
    expect(stacks).toMatchObject([{ stack_name: 'target', project: DEMO.projectId }])
    for (const client of [admin, admin.with({ projectId: DEMO.projectId })])
      expect(await client.status(stack)).toBe('CREATE_COMPLETE')
  })
}
