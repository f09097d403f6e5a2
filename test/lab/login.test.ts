import { readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { dump, load } from 'js-yaml'
import { afterAll, describe, expect, onTestFinished, test, vi } from 'vitest'
import { Keystone } from '../../src/heat-api/identity/keystone.ts'
import { objectIn } from '../../src/openstack/http/fields.ts'
import { NetworkPolicy } from '../../src/openstack/http/network-guard.ts'
import { catalogue } from '../../src/resources/catalogue.ts'
import type { Cloud } from '../../src/resources/cloud/cloud.ts'
import { Clouds } from '../../src/resources/cloud/clouds.ts'
import { api, LOOPBACK, NEVER, testCloud } from '../../testbed/cloud/cloud.ts'
import { ALICE, CLIENT, startOpenIdProvider } from '../../testbed/cloud/openid-provider.ts'
import { scriptedServer } from '../../testbed/cloud/scripted-cloud.ts'
import { sharedCluster } from '../../testbed/cluster/kubernetes.ts'
import { Harness } from '../../testbed/engine/engine.ts'
import { startOperator } from '../../testbed/operator/operator.ts'
import { outputOf, temporaryFolder } from '../../testbed/process/process.ts'
import { heatStack, hot, secret } from '../e2e/harness.ts'
import { runPlugin } from '../unit/cli/built.ts'
import { unique } from './catalogue/row.ts'
import { ref, resource } from './catalogue/shorthand.ts'

// These tests need the lab's optional services `sso` and `proxy`.
const PASSWORD = 'lab-password'
const LAB = dirname(process.env.HEATSTACK_TEST_CLOUDS!)
const port = (offset: number) => Number(readFileSync(join(LAB, 'port-base'), 'utf8')) + offset
const CA_FILE = join(LAB, 'etc/sso/provider.crt')
const tls = { cert: readFileSync(CA_FILE, 'utf8'), key: readFileSync(CA_FILE.replace(/crt$/, 'key'), 'utf8') }
const provider = await startOpenIdProvider(port(36), tls, PASSWORD)
afterAll(provider.stop)

const [demo, other] = [await testCloud(), await testCloud('other')]
const { authURL, projectId, region } = demo.connection.identity
const appCredential = (load(demo.keys.get('clouds.yaml')!) as any).clouds['demo-appcred'].auth
const user = (username: string) => ({ auth_url: authURL, username, password: PASSWORD, user_domain_name: 'Default' })
const federated = {
  auth_url: `http://127.0.0.1:${port(35)}/v3`,
  identity_provider: 'lab',
  protocol: 'mapped',
  project_name: 'demo',
  project_domain_name: 'Default',
}
const client = {
  ...federated,
  discovery_endpoint: `${provider.url}/.well-known/openid-configuration`,
  client_id: CLIENT.id,
  client_secret: CLIENT.secret,
}
const entry = (auth_type: string, auth: object) => ({ auth_type, auth, region_name: region, cacert: CA_FILE })
const ENTRIES = {
  client: entry('v3oidcclientcredentials', client),
  password: entry('v3oidcpassword', { ...client, ...ALICE }),
  'access-token': entry('v3oidcaccesstoken', { ...federated, access_token: await provider.issueAccessToken() }),
  oauth2: entry('v3oauth2clientcredential', {
    auth_url: authURL,
    oauth2_endpoint: `${authURL}/OS-OAUTH2/token`,
    oauth2_client_id: appCredential.application_credential_id,
    oauth2_client_secret: appCredential.application_credential_secret,
  }),
}
const NETWORK = { resources: { net: resource('Neutron::Net') }, outputs: { value: { value: ref('net') } } }

function accessOf(cloud: object, network = LOOPBACK) {
  const clouds = new Clouds({ catalogue, network, limits: { attempts: 2 } })
  onTestFinished(() => clouds.close())
  const keys = new Map(Object.entries({ 'clouds.yaml': dump({ clouds: { lab: cloud } }), cacert: tls.cert }))
  return clouds.restore(clouds.access({ keys }, 'test').credentials, 'test')
}

async function buildAndDelete(cloud: object, template: object = NETWORK, check = (_id: string) => Promise.resolve()) {
  const stack = new Harness<Cloud>({ name: unique('login'), cloud: accessOf(cloud) })
  try {
    expect((await stack.apply(template)).failure).toBeUndefined()
    await check(stack.outputs.value)
  } finally {
    expect((await stack.delete().finally(() => stack.stop())).released).toBe(true)
  }
}

async function isInDemo(id: string) {
  expect(await api(demo.cloud, 'network').read('networks', id)).toMatchObject({ project_id: projectId })
}

describe('single sign-on', () => {
  test.each(Object.entries(ENTRIES))('%s builds and deletes a stack', (_, cloud) =>
    buildAndDelete(cloud, NETWORK, isInDemo),
  )

  test('openstacksdk logs in with the same OIDC entries, as the same users', async () => {
    // Zed's keystoneauth has no plug-in for OAuth 2.
    const { oauth2: _, ...entries } = ENTRIES
    const folder = temporaryFolder('clouds')
    onTestFinished(folder.remove)
    writeFileSync(join(folder.path, 'clouds.yaml'), dump({ clouds: entries }))
    const script = 'import sys, openstack\nfor name in sys.argv[1:]: print(openstack.connect(name).current_user_id)'
    const theirs = await outputOf('/usr/bin/python3', ['-c', script, ...Object.keys(entries)], { cwd: folder.path })
    const ours = []
    for (const cloud of Object.values(entries)) ours.push((await accessOf(cloud).connect(NEVER)).cloud.userId)
    expect(ours).toEqual(theirs.trim().split('\n'))
    expect(new Set(ours).size).toBe(2)
  })

  test('a public client needs no secret', async () => {
    const cloud = entry('v3oidcpassword', { ...client, ...ALICE, client_id: 'public', client_secret: '' })
    expect((await accessOf(cloud).connect(NEVER)).identity.projectId).toBe(projectId)
  })

  test.each([
    ['client', { client_secret: 'wrong-value' }, 'invalid_client', "client's id and secret"],
    ['password', { password: 'wrong-value' }, 'invalid_grant', 'user name and password'],
    ['access-token', { access_token: 'wrong-value' }, 'HTTP 401', 'has not expired'],
    ['client', { identity_provider: 'nobody' }, 'nobody', 'identity_provider'],
    ['client', { project_name: 'other' }, 'HTTP 401', 'gives the user a role'],
    ['oauth2', { oauth2_client_secret: 'wrong-value' }, 'invalid_client', "client's id and secret"],
  ] as const)('%s with %j says what is wrong', async (name, change, message, hint) => {
    const cloud = { ...ENTRIES[name], auth: { ...ENTRIES[name].auth, ...change } }
    const error = await accessOf(cloud)
      .connect(NEVER)
      .catch((caught) => caught)
    expect(error).toMatchObject({
      category: 'Credentials',
      message: expect.stringContaining(message),
      details: { hint: expect.stringContaining(hint) },
    })
    expect(error.message).not.toContain('wrong-value')
  })
})

describe('scopes', () => {
  test("a trustee builds in the trustor's project", async () => {
    const keystone = api(demo.cloud, 'identity')
    const parties = { trustor_user_id: demo.cloud.userId, trustee_user_id: other.cloud.userId }
    const trust = { ...parties, project_id: projectId, impersonation: false, roles: [{ name: 'member' }] }
    const id = String(objectIn((await keystone.post(['OS-TRUST', 'trusts'], { trust })).trust).id)
    onTestFinished(async () => void (await keystone.delete(['OS-TRUST', 'trusts', id])))
    await buildAndDelete(entry('v3password', { ...user('other'), trust_id: id }), NETWORK, isInDemo)
  })

  test.each([
    [{ ...user('admin'), system_scope: 'all' }, 'default', /^system:all$/],
    [{ ...user('heat_domain_admin'), user_domain_name: 'heat', domain_name: 'heat' }, 'heat', /^domain:\w{32}$/],
  ])('a stack of Keystone objects needs no project (%#)', async (auth, domain, place) => {
    const cloud = entry('v3password', auth)
    const connection = await accessOf(cloud).connect(NEVER)
    expect(connection.identity.projectId).toMatch(place)
    const name = unique('scoped')
    const template = {
      resources: { group: resource('Keystone::Group', { name, domain }) },
      outputs: { value: { value: ref('group') } },
    }
    await buildAndDelete(cloud, template, async (id) => {
      expect(await api(connection.cloud, 'identity').read('groups', id)).toMatchObject({ name })
    })
  })
})

describe('through tinyproxy', () => {
  const variables = (password = PASSWORD) => {
    const url = `http://lab:${password}@127.0.0.1:${port(37)}`
    return { HTTP_PROXY: url, HTTPS_PROXY: url, NO_PROXY: 'none.invalid' }
  }

  /** Gives the way to read what the proxy has logged since. */
  function useProxy(change: object = {}) {
    for (const [name, value] of Object.entries({ ...variables(), ...change })) vi.stubEnv(name, value)
    onTestFinished(() => void vi.unstubAllEnvs())
    const log = () => readFileSync(join(LAB, 'log/proxy.log'), 'utf8')
    const start = log().length
    return () => log().slice(start)
  }

  test('the operator signs on, downloads a template and builds it, trusting its CA bundle', async () => {
    const cluster = await sharedCluster()
    const site = await cluster.namespace('proxied')
    const templates = await scriptedServer(tls)
    templates.on('GET /net.json', { body: hot(NETWORK) })
    const log = useProxy()
    vi.unstubAllEnvs()
    const env = { ...variables(), NODE_EXTRA_CA_CERTS: CA_FILE }
    const operator = await startOperator({
      cluster,
      namespaces: [site],
      env,
      args: ['--log-level=debug', '--settle-time=1s'],
    })
    onTestFinished(async () => void (await operator.kill()))
    const { cacert: _, ...cloud } = ENTRIES.client
    await site.apply(
      secret('openstack', { 'clouds.yaml': dump({ clouds: { cloud } }) }),
      heatStack('net', { cloud: { secretRef: { name: 'openstack' } }, template: { url: `${templates.url}/net.json` } }),
    )
    await site.kubectl(['wait', 'hs/net', '--for=condition=Ready', '--timeout=180s'])
    const stack = await site.get('hs', 'net')
    await isInDemo(stack.status.outputs.value)
    await site.kubectl(['delete', 'hs/net', '--timeout=120s'])
    for (const request of [
      `CONNECT 127.0.0.1:${templates.port}`,
      `CONNECT 127.0.0.1:${port(36)}`,
      `POST ${federated.auth_url}/auth/tokens`,
      `DELETE http://127.0.0.1:${port(14)}/v2.0/networks/${stack.status.outputs.value}`,
    ])
      expect(log()).toContain(request)
    expect(operator.logs() + JSON.stringify(stack)).not.toMatch(new RegExp(`${PASSWORD}|${CLIENT.secret}`))
  })

  test("heatstack-api's Keystone client and the plugin use it", async () => {
    const log = useProxy()
    const keystone = new Keystone(authURL)
    onTestFinished(() => keystone.close())
    const { application_credential_secret: credentialSecret } = appCredential
    expect(await keystone.acceptsCredential(demo.cloud.userId, 'lab', credentialSecret)).toBe(true)
    expect(log()).toContain(`POST ${authURL}/auth/tokens?nocatalog`)

    const templates = await scriptedServer(tls)
    templates.on('GET /net.json', { body: hot(NETWORK) })
    const outcome = await runPlugin(['validate', '-t', `${templates.url}/net.json`], {
      env: { NODE_EXTRA_CA_CERTS: CA_FILE },
    })
    expect(outcome).toMatchObject({ code: 0, stderr: '' })
    expect(log()).toContain(`CONNECT 127.0.0.1:${templates.port}`)
  })

  test('a refused address and a host in NO_PROXY never reach it', async () => {
    const refused = await scriptedServer(undefined, '127.0.0.2')
    const log = useProxy({ NO_PROXY: '127.0.0.1' })
    const network = new NetworkPolicy(['127.0.0.1/32'])
    await accessOf(ENTRIES.client, network).connect(NEVER)
    const elsewhere = entry('v3oidcclientcredentials', { ...client, discovery_endpoint: refused.url })
    await expect(accessOf(elsewhere, network).connect(NEVER)).rejects.toThrow('--allow-network 127.0.0.2/32')
    expect([log(), refused.requests]).toEqual(['', []])
  })

  // Without a tunnel, tinyproxy's 401 cannot be told from the server's own.
  test.each([
    ['client', /the proxy at \S+ answered HTTP 401 .* check the user and password/],
    ['oauth2', /HTTP 401/],
  ] as const)('a wrong password for it stops the login, and is not shown (%s)', async (name, message) => {
    useProxy(variables('wrong-value'))
    const error = await accessOf(ENTRIES[name])
      .connect(NEVER)
      .catch((caught) => caught)
    expect(error.message).toMatch(message)
    expect(error.message).not.toContain('wrong-value')
  })
})
