import { writeFileSync } from 'node:fs'
import { describe, expect, vi } from 'vitest'
import type { SpecInput } from '../../src/api/spec.ts'
import { objectIn } from '../../src/openstack/http/fields.ts'
import { runPlugin } from '../unit/cli/built.ts'
import { HEAD } from '../unit/cli/plugin.ts'
import { CLOUD, credentials, endToEnd, heatStack, hot, type Site } from '../e2e/harness.ts'
import { api, testCloud } from '../../testbed/cloud/cloud.ts'
import { freePort, temporaryFolder } from '../../testbed/process/process.ts'

const signals = `127.0.0.1:${await freePort()}`
vi.stubEnv('HEATSTACK_SIGNAL_ADDRESS', signals).stubEnv('HEATSTACK_SIGNAL_URL', `http://${signals}`)
const test = endToEnd({ sites: 6 })

const SLOWLY = { timeoutMillis: 240_000 }
const NETWORK = { inline: hot({ resources: { net: { type: 'OS::Neutron::Net' } } }) }

const heat = (site: Site, ...args: string[]) =>
  runPlugin([...args, '-n', site.name], { env: { KUBECONFIG: site.kubeconfig } })

async function diagnosis(site: Site) {
  const { code, stdout, stderr } = await heat(site, 'diagnose', 's', '-o', 'json')
  expect([code, stderr]).toEqual([0, ''])
  const found = JSON.parse(stdout)
  return { ...found, commands: found.waysOut.map(({ commands, cost }) => `${cost ? '! ' : ''}${commands.join('; ')}`) }
}

const reaches = (site: Site, stackStatus: string) =>
  site.waitFor('hs', 's', ({ status }) => status.stackStatus === stackStatus, SLOWLY)

async function withStack(site: Site, spec: SpecInput, look: () => Promise<void>, secret = credentials()) {
  await site.apply(secret, heatStack('s', spec))
  try {
    await look()
  } finally {
    await site.kubectl(['delete', 'hs', 's', '--ignore-not-found', '--timeout=240s'])
  }
}

describe.concurrent('kubectl heat diagnose', () => {
  test('finds a server with no valid host three levels deep, also after a rollback', async ({ site }) => {
    const nesting = (name: string, type: string) => `${HEAD}resources:
  ${name}: {type: ${type}}
  after_${name}: {type: OS::Heat::None, depends_on: ${name}}
`
    const server = `${HEAD}resources:
  server:
    type: OS::Nova::Server
    properties:
      flavor: impossible
      image: cirros
      networks: [{allocate_network: none}]
`
    const files = { 'b.yaml': nesting('b', 'c.yaml'), 'c.yaml': nesting('c', 'server.yaml'), 'server.yaml': server }
    const spec = {
      cloud: CLOUD,
      template: { inline: nesting('a', 'b.yaml') },
      files: Object.fromEntries(Object.entries(files).map(([path, inline]) => [path, { inline }])),
    }
    const expected = {
      cause: {
        path: 'a/b/c/server',
        fault: 'backend',
        category: 'Capacity',
        message: expect.stringContaining('No valid host'),
        chain: ['template.yaml:3', 'b.yaml:3', 'c.yaml:3', 'server.yaml:3'].map((at) => ({ at })),
        excerpt: { lines: expect.arrayContaining([{ number: 6, text: '      flavor: impossible' }]) },
      },
      neverStarted: ['a/after_b', 'a/b/after_c', 'after_a'],
    }
    await withStack(site, spec, async () => {
      await reaches(site, 'CREATE_FAILED')
      expect(await diagnosis(site)).toMatchObject({ ...expected, state: 'Failed' })
      await site.request('s', 'rollback')
      await reaches(site, 'ROLLBACK_COMPLETE')
      expect(await diagnosis(site)).toMatchObject({ ...expected, state: 'RolledBack' })
    })
  })

  test('names an exceeded quota, of which plan has warned', async ({ site, onTestFinished }) => {
    const net = (...before: string[]) => ({ type: 'OS::Neutron::Net', depends_on: before })
    const inline = hot({ resources: { one: net(), two: net('one'), three: net('two'), four: net('three') } })
    const server = { type: 'OS::Nova::Server', properties: { flavor: 'm1.tiny', image: 'cirros' } }
    const volume = { type: 'OS::Cinder::Volume', properties: { size: 1 } }
    const three = (resource_def: object) => ({
      type: 'OS::Heat::ResourceGroup',
      properties: { count: 3, resource_def },
    })
    const resources = { servers: three(server), volumes: three(volume), nets: three({ type: 'OS::Neutron::Net' }) }
    const folder = temporaryFolder('plan')
    onTestFinished(folder.remove)
    writeFileSync(`${folder.path}/t.yaml`, hot({ resources }))
    await withStack(site, { cloud: { ...CLOUD, name: 'tight' }, template: { inline } }, async () => {
      const cloud = ['--cloud-secret', 'openstack', '--cloud', 'tight']
      const planned = await heat(site, 'plan', 'big', '-t', `${folder.path}/t.yaml`, ...cloud)
      expect(planned).toMatchObject({ code: 2 })
      for (const quota of ['instances', 'volumes', 'network'])
        expect(planned.stdout).toContain(`exceed the quota "${quota}"`)
      await reaches(site, 'CREATE_FAILED')
      const { cause, neverStarted, commands } = await diagnosis(site)
      expect(cause).toMatchObject({ fault: 'backend', category: 'Quota', requestId: expect.stringMatching(/^req-/) })
      expect(cause.message).toContain('Quota exceeded')
      expect(neverStarted).toContain('four')
      expect(commands[0]).toMatch(/^openstack quota show; kubectl heat retry s/)
    })
  })

  test('blames a wrong password on the credentials, and does not repeat it', async ({ site }) => {
    const wrong = credentials((text) => text.replaceAll(/(\bpassword"?: *)\S+?(,?)$/gm, '$1"not-the-password"$2'))
    const look = async () => {
      await site.until('s', 'Failed')
      const found = await diagnosis(site)
      expect(found.cause).toMatchObject({ fault: 'credentials', category: 'Credentials' })
      expect(found.commands).toEqual([`kubectl edit secret openstack -n ${site.name}`])
      expect(JSON.stringify(found)).not.toContain('not-the-password')
    }
    await withStack(site, { cloud: CLOUD, template: NETWORK }, look, wrong)
  })

  test('blames an unreachable endpoint on the transport', async ({ site }) => {
    const closed = `127.0.0.1:${await freePort()}`
    const wrong = credentials((text) => text.replaceAll(/127\.0\.0\.1:\d+/g, closed))
    const look = async () => {
      await site.until('s', 'ProgressingWithRetry')
      expect(await diagnosis(site)).toMatchObject({
        cause: { fault: 'transport', message: expect.stringContaining(closed) },
      })
    }
    await withStack(site, { cloud: CLOUD, template: NETWORK }, look, wrong)
  })

  test('says what a silent wait condition waits for, and that no guest signalled', async ({ site }) => {
    const waiting = (timeout: number) => ({
      inline: hot({
        resources: {
          handle: { type: 'OS::Heat::WaitConditionHandle' },
          [`wait${timeout}`]: {
            type: 'OS::Heat::WaitCondition',
            properties: { handle: { get_resource: 'handle' }, timeout },
          },
        },
      }),
    })
    await withStack(site, { template: waiting(600) }, async () => {
      await site.until('s', 'Progressing', ({ status }) =>
        JSON.stringify(status.resources ?? []).includes('waiting for'),
      )
      expect((await diagnosis(site)).waits).toEqual([
        { path: 'wait600', for: 'its guests (0 of 1 signals received)', since: expect.stringMatching(/Z$/) },
      ])
      await site.patch('s', { spec: { template: waiting(1) } })
      await site.until('s', 'Failed')
      const { cause, commands } = await diagnosis(site)
      expect(cause).toMatchObject({ path: 'wait1', fault: 'guest', message: expect.stringContaining('0 of 1 signals') })
      expect(commands).toContainEqual(expect.stringMatching(/^! kubectl heat resource signal s handle/))
    })
  })

  test("names someone else's port that blocks a delete", async ({ site }) => {
    const neutron = api((await testCloud()).cloud, 'network')
    await withStack(site, { cloud: CLOUD, template: NETWORK }, async () => {
      const { status } = await reaches(site, 'CREATE_COMPLETE')
      const created = await neutron.post(['ports'], { port: { network_id: status.resources[0].physicalId } })
      const id = String(objectIn(created.port)!.id)
      try {
        const deleted = await heat(site, 'delete', 's', '--yes', '--wait')
        expect(deleted).toMatchObject({ code: 1, stderr: expect.stringContaining('DELETE_FAILED') })
        const { cause, commands } = await diagnosis(site)
        expect(cause).toMatchObject({ path: 'net', category: 'InUse', blockedBy: [{ type: 'port', id }] })
        expect(commands).toEqual([
          `openstack port show ${id}`,
          `kubectl heat retry s --wait -n ${site.name}`,
          `! openstack port delete ${id}`,
          `! kubectl heat delete s --force --wait -n ${site.name}`,
        ])
      } finally {
        await neutron.delete(['ports', id])
      }
      // The operator's own next try may come first.
      const { stdout, stderr } = await heat(site, 'delete', 's', '--yes', '--wait')
      expect(stdout + stderr).toMatch(/s is gone|there is no HeatStack "s"/)
    })
  })
})
