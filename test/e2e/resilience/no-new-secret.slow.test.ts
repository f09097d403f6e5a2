import { describe, expect, type TestContext, vi } from 'vitest'
import { loadState } from '../../../src/store/load.ts'
import { readState } from '../../../src/engine/state/state.ts'
import { directClient } from '../../../testbed/cluster/faulty-proxy.ts'
import type { Simulator } from '../../../testbed/simulator/index.ts'
import { freePort } from '../../../testbed/process/process.ts'
import { CLOUD, endToEnd, heatStack, hot, PATIENCE, ready, type Site } from '../harness.ts'
import { creates, holdFirst, ownCloud } from './own-cloud.ts'

const SIGNALS = `127.0.0.1:${await freePort()}`
const test = endToEnd({ sites: 9, args: [`--signal-address=${SIGNALS}`, `--signal-url=http://${SIGNALS}`] })

const NET = { type: 'OS::Neutron::Net' }
const PAUSE = { type: 'OS::Heat::TestResource', properties: { wait_secs: 2 } }
const SOON = { timeoutMillis: 60_000 }

/** The test cluster runs no quota controller, so this does its part. */
async function allowSecrets(site: Site, more: number) {
  const used = (await site.list('secrets')).length
  const hard = { secrets: `${used + more}` }
  await site.apply({ apiVersion: 'v1', kind: 'ResourceQuota', metadata: { name: 'few' }, spec: { hard } })
  const status = JSON.stringify({ status: { hard, used: { secrets: `${used}` } } })
  await site.kubectl(['patch', 'resourcequota', 'few', '--subresource=status', '--type=merge', '-p', status])
  const probe = ['create', 'secret', 'generic', 'probe', '--dry-run=server']
  if (more === 0) await vi.waitFor(async () => expect((await site.tryKubectl(probe)).code).toBe(1), PATIENCE)
}

/** Two networks fit in the first Secret. `rest` comes after the first, and needs another. */
function outgrowing(rest: object, spec = {}) {
  const resources = { first: NET, beside: NET, rest: { ...rest, depends_on: 'first' } }
  return heatStack('app', { cloud: CLOUD, template: { inline: hot({ resources }) }, ...spec })
}

const MANY = {
  type: 'OS::Heat::ResourceGroup',
  properties: { count: 300, resource_def: { ...NET, metadata: { note: 'n'.repeat(900) } } },
}

const networks = (cloud: Simulator) => cloud.census().map(({ id }) => id)

async function stuck(site: Site, cause = 'exceeded quota') {
  await site.until('app', 'ProgressingWithRetry', (stack) => ready(stack).message.includes(cause))
}

async function storedInstances(site: Site, onTestFinished: TestContext['onTestFinished']) {
  const client = directClient(site, onTestFinished)
  const stored = await loadState(client, { namespace: site.name, name: 'app' }, { readOnly: true })
  if (stored.kind !== 'readable') throw new Error(stored.message)
  return readState(stored.documents).all()
}

async function expectDeleted(site: Site, cloud: Simulator) {
  await site.waitForGone('hs', 'app', SOON)
  expect([networks(cloud), await site.state()]).toEqual([[], []])
}

describe.concurrent('when state needs a Secret that cannot be made', () => {
  test('nothing is created without a stored intent, and a delete removes what was', async ({
    site,
    onTestFinished,
  }) => {
    const cloud = await ownCloud({ site, onTestFinished })
    await allowSecrets(site, 1)
    await site.apply(outgrowing(MANY))
    await stuck(site)
    const made = cloud.census()
    const keys = (await storedInstances(site, onTestFinished)).map(({ key }) => key)
    expect(made.filter(({ description }) => !keys.some((key) => description.includes(key)))).toEqual([])
    await site.kubectl(['delete', 'hs', 'app', '--wait=false'])
    await expectDeleted(site, cloud)
  })

  test('no request that was waiting for its turn creates anything after the deletion', async ({
    site,
    onTestFinished,
  }) => {
    const cloud = await ownCloud({ site, onTestFinished })
    await allowSecrets(site, 1)
    const answers = Promise.withResolvers<void>()
    cloud.intercept((request) => (creates('networks')(request) ? answers.promise : undefined))
    const group = (count: number) => ({ ...MANY, properties: { ...MANY.properties, count } })
    const resources = { early: group(100), late: PAUSE, rest: { ...MANY, depends_on: 'late' } }
    await site.apply(heatStack('app', { cloud: CLOUD, template: { inline: hot({ resources }) } }))
    await stuck(site)
    await site.kubectl(['delete', 'hs', 'app', '--wait=false'])
    const { generation } = (await site.get('hs', 'app')).metadata
    await site.waitFor('hs', 'app', ({ status }) => status.observedGeneration === generation)
    const sent = cloud.requests.filter(creates('networks')).length
    answers.resolve()
    await expectDeleted(site, cloud)
    expect(sent).toBeLessThan(100)
    expect(cloud.requests.filter(creates('networks'))).toHaveLength(sent)
  })

  test('a forced delete ends although the cloud refuses', async ({ site, onTestFinished }) => {
    const cloud = await ownCloud({ site, onTestFinished })
    await allowSecrets(site, 1)
    await site.apply(outgrowing(MANY))
    await stuck(site)
    cloud.intercept(({ method }) => (method === 'DELETE' ? { answer: 403 } : undefined))
    await site.kubectl(['delete', 'hs', 'app', '--wait=false'])
    await site.request('app', 'force-delete', (await site.get('hs', 'app')).metadata.uid)
    await site.waitForGone('hs', 'app', SOON)
    expect(networks(cloud).length).toBeGreaterThanOrEqual(2)
  })

  test('an abandon ends, and keeps an id that the cloud answered with meanwhile', async ({ site, onTestFinished }) => {
    const cloud = await ownCloud({ site, onTestFinished })
    await allowSecrets(site, 1)
    const slow = holdFirst(cloud, creates('networks'))
    const resources = { slow: NET, late: PAUSE, rest: { ...MANY, depends_on: 'late' } }
    const template = { inline: hot({ resources }) }
    await site.apply(heatStack('app', { cloud: CLOUD, template, deletionPolicy: 'Abandon' }))
    await stuck(site)
    slow.release()
    await site.kubectl(['delete', 'hs', 'app', '--wait=false'])
    await site.waitForGone('hs', 'app', SOON)
    const kept = (await storedInstances(site, onTestFinished)).map(({ id }) => id)
    expect(networks(cloud).length).toBeGreaterThan(0)
    expect(networks(cloud).filter((id) => !kept.includes(id))).toEqual([])
  })

  test('a delete ends if the Secret is the inbox of signals', async ({ site, onTestFinished }) => {
    const cloud = await ownCloud({ site, onTestFinished })
    await allowSecrets(site, 1)
    await site.apply(outgrowing({ type: 'OS::Heat::WaitConditionHandle' }))
    await stuck(site)
    await site.kubectl(['delete', 'hs', 'app', '--wait=false'])
    await expectDeleted(site, cloud)
  })

  test('a delete ends if the Secret is the very first', async ({ site, onTestFinished }) => {
    const cloud = await ownCloud({ site, onTestFinished })
    await allowSecrets(site, 0)
    await site.apply(outgrowing(NET))
    await stuck(site)
    expect(networks(cloud)).toEqual([])
    await site.kubectl(['delete', 'hs', 'app', '--wait=false'])
    await expectDeleted(site, cloud)
  })

  test('deleting the namespace ends', async ({ site, suite, onTestFinished }) => {
    const cloud = await ownCloud({ site, onTestFinished })
    await allowSecrets(site, 1)
    await site.apply(outgrowing(MANY))
    await stuck(site)
    await suite.cluster.kubectl(['delete', 'namespace', site.name, '--timeout=90s'])
    expect(networks(cloud)).toEqual([])
  })

  test('a template that needs less takes over', async ({ site, onTestFinished }) => {
    const cloud = await ownCloud({ site, onTestFinished })
    await allowSecrets(site, 1)
    await site.apply(outgrowing({ type: 'OS::Heat::WaitConditionHandle' }))
    await stuck(site)
    await site.apply(outgrowing(NET))
    await site.until('app', 'Succeeded')
    expect(networks(cloud)).toHaveLength(3)
    await site.kubectl(['delete', 'hs', 'app', '--wait=false'])
    await expectDeleted(site, cloud)
  })

  test('the stack goes on by itself once the Secret can be made', async ({ site, onTestFinished }) => {
    const cloud = await ownCloud({ site, onTestFinished })
    await allowSecrets(site, 1)
    await site.apply(outgrowing({ type: 'OS::Heat::WaitConditionHandle' }))
    await stuck(site)
    await site.kubectl(['delete', 'resourcequota', 'few'])
    await site.until('app', 'Succeeded')
    await site.kubectl(['delete', 'hs', 'app', '--wait=false'])
    await expectDeleted(site, cloud)
  })
})
