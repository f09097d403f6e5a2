import { randomUUID } from 'node:crypto'
import { dump, load } from 'js-yaml'
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import type { JsonObject } from '../../../src/hot/value/plain.ts'
import { objectIn, textIn } from '../../../src/openstack/http/fields.ts'
import { HttpClient, readOnlyCaller } from '../../../src/openstack/http/http.ts'
import { logIn } from '../../../src/openstack/session/keystone.ts'
import { settingsOf } from '../../../testbed/cloud/settings.ts'
import { api, LOOPBACK, NEVER, type TestCloud, testCloud, testClouds } from '../../../testbed/cloud/cloud.ts'

let demo: TestCloud
let auth: JsonObject

beforeAll(async () => {
  demo = await testCloud()
  const { clouds } = load(demo.keys.get('clouds.yaml') ?? '') as JsonObject
  auth = objectIn(objectIn(objectIn(clouds).demo).auth)
})

function connect(changed: JsonObject) {
  const keys = new Map([['clouds.yaml', dump({ clouds: { only: { auth: changed } } })]])
  return testClouds.access({ keys }, 'test').connect(NEVER)
}

function lookup(kind: string, name: string) {
  return demo.connection.lookup(kind, name, NEVER)
}

async function network(name: string) {
  const neutron = api(demo.cloud, 'network')
  const id = textIn(objectIn((await neutron.post(['networks'], { network: { name } })).network).id) ?? ''
  onTestFinished(async () => {
    await neutron.delete(['networks', id])
  })
  return id
}

describe('logging in', () => {
  test('an application credential leads to the same place as the password', async () => {
    expect((await testCloud('demo-appcred')).connection.identity).toEqual(demo.connection.identity)
  })

  test('auth_url needs no version, and the only region needs no naming', async () => {
    const connection = await connect({ ...auth, auth_url: textIn(auth.auth_url)?.replace(/v3\/?$/, '') })
    expect(connection.identity).toEqual(demo.connection.identity)
  })

  test.each(['its own scope', 'a project'])('a token works with %s', async (scope) => {
    const http = new HttpClient(LOOPBACK)
    onTestFinished(() => http.close())
    const { token, projectId } = await logIn(
      http,
      settingsOf(Object.fromEntries(demo.keys), { name: demo.name }),
      readOnlyCaller('test', NEVER),
    )
    const connection = await connect({
      auth_url: auth.auth_url,
      token,
      ...(scope === 'a project' && { project_id: projectId }),
    })
    expect(connection.identity).toEqual(demo.connection.identity)
    expect(await connection.lookup('nova.flavor', 'm1.tiny', NEVER)).toBe(await lookup('nova.flavor', 'm1.tiny'))
  })

  test('a wrong password is a credentials failure that does not repeat it', async () => {
    await expect(connect({ ...auth, password: 'not-the-password' })).rejects.toMatchObject({
      category: 'Credentials',
      message: expect.stringMatching(/^(?!.*not-the-password)Authentication at .*401/),
    })
  })

  test('an unknown application credential is a credentials failure', async () => {
    const wrong = {
      auth_url: auth.auth_url,
      application_credential_id: 'f'.repeat(32),
      application_credential_secret: 'x',
    }
    await expect(connect(wrong)).rejects.toMatchObject({
      category: 'Credentials',
      details: { hint: expect.stringContaining('application credential') },
    })
  })
})

describe('look-ups', () => {
  test.each([
    ['nova.flavor', 'm1.tiny'],
    ['glance.image', 'cirros'],
    ['glance.image', 'Ubuntu 24.04'],
    ['neutron.network', 'public'],
    ['nova.network', 'private'],
    ['neutron.subnet', 'private-subnet'],
    ['neutron.router', 'router'],
    ['neutron.security_group', 'default'],
    ['cinder.vtype', '__DEFAULT__'],
    ['keystone.project', 'demo{Default}'],
    ['keystone.user', 'demo'],
  ])('%s finds %s by name and by id', async (kind, name) => {
    const id = await lookup(kind, name)
    expect(id).not.toBe(name)
    expect(await lookup(kind, id)).toBe(id)
  })

  const kinds =
    'nova.flavor nova.keypair nova.server glance.image neutron.port cinder.volume cinder.snapshot cinder.vtype'
  test.each(kinds.split(' '))('%s reports a missing object as a fault in the template', async (kind) => {
    for (const name of ['no: such/thing (é?&', randomUUID(), 'detail', '..']) {
      await expect(lookup(kind, name)).rejects.toMatchObject({
        category: 'Template',
        message: expect.stringContaining(`"${name}" was not found`),
      })
    }
  })

  test("Nova's availability zones are listed by name", async () => {
    expect(await demo.connection.availabilityZones?.(NEVER)).toEqual(['nova'])
  })

  test('a misspelt name gets a suggestion', async () => {
    await expect(lookup('nova.flavor', 'm1.tinny')).rejects.toThrow('Did you mean "m1.tiny"?')
  })

  test('an ambiguous name lists its matches', async () => {
    const name = `twin-${randomUUID()}`
    const ids = [await network(name), await network(name)]
    await expect(lookup('neutron.network', name)).rejects.toThrow(ids.toSorted().join(', '))
  })

  test('a name that is deleted and made again leads to the new object', async () => {
    const name = `again-${randomUUID()}`
    const first = await network(name)
    expect(await lookup('neutron.network', name)).toBe(first)
    await api(demo.cloud, 'network').delete(['networks', first])
    const second = await network(name)
    expect(await lookup('neutron.network', name)).toBe(second)
  })
})

describe('requests', () => {
  test.each([
    ['compute', ['flavors'], 'flavors'],
    ['image', ['images'], 'images'],
  ] as const)('%s lists in small pages what it lists in one', async (service, path, key) => {
    const ids = async (limit?: number) =>
      (await api(demo.cloud, service).list(path, key, { query: { limit } })).map(({ id }) => id)
    const all = await ids()
    expect(all.length).toBeGreaterThan(1)
    expect(await ids(1)).toEqual(all)
  })

  test("Neutron's pages keep a filter with several values, and concurrent reads get their own objects", async () => {
    const neutron = api(demo.cloud, 'network')
    const ids = [await network('paged'), await network('paged'), await network('paged')]
    const listed = await neutron.list(['networks'], 'networks', { query: { id: ids, limit: 1 } })
    expect(new Set(listed.map(({ id }) => id))).toEqual(new Set(ids))
    const read = await Promise.all([...ids, randomUUID()].map((id) => neutron.read('networks', id)))
    expect(read.map((item) => item?.id)).toEqual([...ids, undefined])
  })

  test.each([
    ['compute', 'servers'],
    ['compute', 'os-server-groups'],
    ['volume', 'volumes'],
    ['volume', 'snapshots'],
    ['image', 'images'],
    ['network', 'security-group-rules'],
  ] as const)('%s %s that do not exist are gone', async (service, collection) => {
    const reads = [randomUUID(), randomUUID()].map((id) => api(demo.cloud, service).read(collection, id))
    expect(await Promise.all(reads)).toEqual([undefined, undefined])
    expect(await api(demo.cloud, service).delete([collection, randomUUID()])).toBe(false)
  })

  test.each([
    ['compute', 'servers/detail', 'servers'],
    ['compute', 'os-server-groups', 'server_groups'],
    ['volume', 'volumes/detail', 'volumes'],
    ['volume', 'snapshots/detail', 'snapshots'],
  ] as const)('%s accepts the list of %s that concurrent reads become', async (service, path, key) => {
    const page = await api(demo.cloud, service).get(path.split('/'), { query: { limit: 40 } })
    expect(page[key]).toBeInstanceOf(Array)
  })

  test('microversions and extensions are discovered', async () => {
    const asked = [
      ['compute', '2.93'],
      ['compute', '2.999'],
      ['volume', '3.70'],
      ['network', 'router'],
      ['network', 'none'],
    ] as const
    const answers = await Promise.all(asked.map(([service, feature]) => api(demo.cloud, service).supports(feature)))
    expect(answers).toEqual([true, false, true, true, false])
  })

  test("a refusal has the service's words and its request id, and no user data", async () => {
    const userData = `not base64: ${randomUUID()}!`
    const server = { name: 'refused', flavorRef: '1', networks: 'none', user_data: userData }
    const refusal = api(demo.cloud, 'compute').post(['servers'], { server })
    await expect(refusal).rejects.toMatchObject({
      category: 'Rejected',
      status: 400,
      message: expect.not.stringContaining(userData),
      details: { requestId: expect.stringMatching(/^req-/), uncertain: false },
    })
  })
})
