import { readdirSync, readFileSync } from 'node:fs'
import { expect, vi } from 'vitest'
import { loadState } from '../../../src/store/load.ts'
import { manifestData, readManifest } from '../../../src/store/manifest.ts'
import { stackDigest } from '../../../src/engine/model/marker.ts'
import { readState } from '../../../src/engine/state/state.ts'
import { directClient } from '../../../testbed/cluster/faulty-proxy.ts'
import { type Simulator, startSimulator } from '../../../testbed/simulator/index.ts'
import type { KubeObject } from '../../../testbed/cluster/kubernetes.ts'
import { endToEnd, PATIENCE, type Site } from '../harness.ts'
import { PORTS, serveTemplates, type StackName, STACKS } from './stacks.ts'

const FOLDER = new URL('../../fixtures/upgrade/', import.meta.url)
const releases = readdirSync(FOLDER)
const test = endToEnd({ sites: releases.length, shareOperator: false })

const IDLE = { resting: 'Succeeded', failed: 'Failed', awaiting: 'AwaitingApproval' }
const LIVING = STACKS.filter((name) => name !== 'deleting')
/** The types whose objects can be given another marker. */
const MARKED = [
  'OS::Neutron::Net',
  'OS::Neutron::Subnet',
  'OS::Neutron::Port',
  'OS::Nova::Server',
  'OS::Cinder::Volume',
]

const mergePatch = (patch: object) => ['--type=merge', '-p', JSON.stringify(patch)]

/** The API server gives each Secret a new uid, which would make the state a restored copy. Nothing else is changed. */
async function putBackSecrets(site: Site, secrets: KubeObject[]) {
  const items = secrets.filter(({ metadata }) => !metadata.name.endsWith('-out'))
  await site.kubectl(['create', '-f', '-'], { input: JSON.stringify({ apiVersion: 'v1', kind: 'List', items }) })
  for (const secret of await site.state()) {
    const { name, uid } = secret.metadata
    const manifest = readManifest(secret)
    if (manifest)
      await site.kubectl(['patch', 'secret', name, ...mergePatch({ data: manifestData({ ...manifest, uid }) })])
  }
}

async function putBackStack(site: Site, { status, spec, metadata, ...rest }: KubeObject) {
  const { generation, deletionTimestamp, ...kept } = metadata
  const changes = generation - (deletionTimestamp ? 2 : 1)
  const timeout = (left: number) => (left > 0 ? `${left}m` : spec.timeout)
  const object = { ...rest, metadata: kept, spec: { ...spec, timeout: timeout(changes) } }
  await site.kubectl(['create', '-f', '-'], { input: JSON.stringify(object) })
  for (let left = changes - 1; left >= 0; left--) await site.patch(kept.name, { spec: { timeout: timeout(left) } })
  if (deletionTimestamp) await site.kubectl(['delete', 'hs', kept.name, '--wait=false'])
  await site.kubectl(['patch', 'hs', kept.name, '--subresource=status', ...mergePatch({ status })])
}

async function stateOf(site: Site, name: StackName) {
  const stored = await loadState(directClient(site), { namespace: site.name, name }, { readOnly: true })
  if (stored.kind !== 'readable') throw new Error(stored.message)
  return readState(stored.documents)
}

/** By path, the id and the generated values of all that no edition of the template replaces. */
async function identities(site: Site, name: StackName) {
  const lasting = (await stateOf(site, name))
    .current()
    .filter(({ path }) => !['server', 'mount', 'last'].includes(path))
  return Object.fromEntries(
    lasting.map(({ path, id, data }) => [path, [id, data.get('value'), data.get('private_key')]]),
  )
}

function servers(cloud: Simulator, name: StackName) {
  return cloud.census().flatMap((object) => (object.name === `${name}-server` ? object.id : []))
}

async function expectMarked(site: Site, cloud: Simulator, name: StackName) {
  const rows = Object.values(cloud.contents()).flat() as { id: string }[]
  const digest = stackDigest('', site.name, name)
  const objects = (await stateOf(site, name)).all().filter(({ type }) => MARKED.includes(type))
  const unmarked = objects.filter(
    ({ id, key }) => !JSON.stringify(rows.find((row) => row.id === id)).includes(`${key}_${digest}`),
  )
  expect([name, objects.length > 5, unmarked.map(({ path }) => path)]).toEqual([name, true, []])
}

test.for(releases)(
  'the stacks that release %s left go on where they were',
  async (file, { site, suite, onTestFinished }) => {
    const fixture = JSON.parse(readFileSync(new URL(file, FOLDER), 'utf8'))
    const recorded = (name: string) =>
      [...fixture.stacks, ...fixture.secrets].find((each) => each.metadata.name === name)
    const cloud = await startSimulator({ port: PORTS.cloud, contents: fixture.cloud })
    onTestFinished(() => cloud.stop())
    const web = await serveTemplates(onTestFinished)
    await putBackSecrets(site, fixture.secrets)
    await Promise.all(fixture.stacks.map((stack: KubeObject) => putBackStack(site, stack)))
    const before = new Map(await Promise.all(LIVING.map(async (name) => [name, await identities(site, name)] as const)))
    const serial = async (name: StackName) => (await stateOf(site, name)).record.serial
    const serials = await Promise.all(LIVING.map(serial))
    const booted = { creating: servers(cloud, 'creating'), replacing: servers(cloud, 'replacing') }
    expect([booted.creating.length, booted.replacing.length]).toEqual([1, 2])

    web.changed = true
    const operator = await suite.start([site])
    await Promise.all(['creating', 'replacing'].map((name) => site.until(name, 'Succeeded')))
    await site.waitForGone('hs', 'deleting')
    for (const name of LIVING) await vi.waitFor(() => expectMarked(site, cloud, name), PATIENCE)
    for (const [name, reason] of Object.entries(IDLE)) {
      const { stackId, stackStatus, revision, resources } = recorded(name).status
      // That release kept no revision that had failed or was waiting, so those two stacks read their URLs again.
      const same = {
        stackId,
        stackStatus,
        resources,
        revision: name === 'resting' ? revision : { applied: revision.applied },
      }
      expect((await site.until(name, reason)).status).toMatchObject(same)
      expect((await site.waitFor('secret', `${name}-out`, Boolean)).data).toEqual(recorded(`${name}-out`).data)
    }
    expect(await Promise.all(LIVING.map(serial))).toEqual(serials)
    expect([servers(cloud, 'creating'), servers(cloud, 'replacing')]).toEqual([
      booted.creating,
      booted.replacing.slice(1),
    ])
    const made = cloud.requests.filter(({ method, path }) => method === 'POST' && /^[a-z-]+$/.test(path))
    expect(made.map(({ path }) => path)).toEqual([])
    expect(cloud.census().filter(({ name }) => name.startsWith('deleting-'))).toEqual([])

    await operator.kill()
    await suite.start([site])
    await Promise.all(LIVING.map((name) => site.request(name, 'check', 'after')))
    for (const name of LIVING) await site.waitFor('hs', name, ({ status }) => status.requests?.check)
    expect(await Promise.all(LIVING.map(serial))).toEqual(serials)
    expect((await site.get('hs', 'resting')).status.drift).toBeUndefined()

    web.changed = false
    await site.request('awaiting', 'retry')
    const { revision, plan } = recorded('awaiting').status
    const waiting = await site.until(
      'awaiting',
      'AwaitingApproval',
      ({ status }) => status.revision.desired === revision.desired,
    )
    expect(waiting.status.plan.changes).toMatchObject(plan.changes)
    await site.request('awaiting', 'approve', waiting.status.plan.id)
    await site.until('awaiting', 'Succeeded')
    await Promise.all(LIVING.map((name) => site.patch(name, { spec: { parameters: { count: 3, broken: false } } })))
    // Its URLs read otherwise than before the upgrade, so its first destructive plan waits.
    await site.request('failed', 'approve', (await site.until('failed', 'AwaitingApproval')).status.plan.id)
    for (const name of LIVING) {
      const { status } = await site.until(name, 'Succeeded')
      expect([status.stackStatus, status.progress]).toEqual(['UPDATE_COMPLETE', '18/18'])
      expect(await identities(site, name)).toMatchObject(before.get(name)!)
      expect(servers(cloud, name)).toHaveLength(1)
    }

    await site.kubectl(['delete', 'hs', '--all', '--timeout=200s'])
    await cloud.settled()
    const fresh = await startSimulator()
    onTestFinished(() => fresh.stop())
    const sizes = (each: Simulator) => Object.entries(each.contents()).map(([table, rows]) => [table, rows.length])
    expect(sizes(cloud)).toEqual(sizes(fresh))
    expect(await site.state()).toEqual([])
  },
)
