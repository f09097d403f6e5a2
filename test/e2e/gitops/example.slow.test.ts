import { setTimeout as sleep } from 'node:timers/promises'
import { describe, expect, vi } from 'vitest'
import { act, mergePatch } from '../../packaging/argocd/argo.ts'
import type { KubeObject } from '../../../testbed/cluster/kubernetes.ts'
import { endToEnd, type Site } from '../harness.ts'
import { inCloud, Repository, TRACKED } from './repository.ts'

const PARTS = {
  network: ['hs', 'network'],
  web: ['hs', 'web'],
  ConfigMaps: ['configmaps', '-l', TRACKED],
  Secrets: ['secrets', '-l', TRACKED],
}
type Part = keyof typeof PARTS

function permutations(parts: Part[]): Part[][] {
  if (parts.length === 0) return [[]]
  return parts.flatMap((first) => permutations(parts.filter((part) => part !== first)).map((rest) => [first, ...rest]))
}

/** Each part comes once in each place, and once right after each other part. */
const BALANCED: Part[][] = [
  ['network', 'web', 'Secrets', 'ConfigMaps'],
  ['web', 'ConfigMaps', 'network', 'Secrets'],
  ['ConfigMaps', 'Secrets', 'web', 'network'],
  ['Secrets', 'network', 'ConfigMaps', 'web'],
]
const ORDERS = process.env.HEATSTACK_EVERY_ORDER ? permutations(BALANCED[0]!) : BALANCED
/** Longer than the harness's --settle-time, after which the operator has acted on whatever changed. */
const SETTLED_MILLIS = 1500
const EVERYTHING = ['net', 'subnet', 'web/server']

const test = endToEnd({ sites: 2 * ORDERS.length + 5 })

/** What the stack itself has begun and answered, once it has seen all that came before. */
async function story(site: Site, name: string): Promise<string[]> {
  await sleep(SETTLED_MILLIS)
  const { status } = await site.until(name, 'Succeeded')
  return status.events
    .filter((event: KubeObject) => !event.path && /^REQUEST_|_IN_PROGRESS$/.test(event.status))
    .map((event: KubeObject) => event.status)
}

async function versions(site: Site) {
  const objects = await site.list('hs,configmaps,secrets')
  return objects.map(({ metadata }) => [metadata.name, metadata.resourceVersion])
}

async function expectNothingLeft(site: Site) {
  await site.kubectl(['wait', '--for=delete', 'hs/web', 'hs/network', '--timeout=200s'])
  expect([await inCloud(site), await site.list('configmaps,secrets')]).toEqual([[], []])
}

describe.concurrent.each(['server', 'client'] as const)('with %s-side apply', (side) => {
  test('a sync that brings nothing new changes nothing, and a request in Git runs once', async ({ site }) => {
    using git = new Repository(site, side)
    const expectAtRest = async (told: string[]) => {
      expect(await story(site, 'web')).toEqual(told)
      const before = await versions(site)
      await git.sync()
      await git.sync()
      expect(await git.diff()).toMatchObject({ code: 0, stdout: '' })
      await sleep(SETTLED_MILLIS)
      expect(await versions(site)).toEqual(before)
    }

    const leftInGit = { cancel: '1', rollback: '1', retry: '1', 'mark-unhealthy': 'web/server@1' }
    git.commitRequests(leftInGit)
    await git.sync()
    const created = [...Object.keys(leftInGit).map(() => 'REQUEST_IGNORED'), 'CREATE_IN_PROGRESS']
    await expectAtRest(created)

    git.commitRequests({ ...leftInGit, 'mark-unhealthy': 'web/server@2' })
    await git.sync()
    const mending = ['REQUEST_ACCEPTED', 'UPDATE_IN_PROGRESS']
    await expectAtRest([...created, ...mending])

    // One action overwrites an annotation that is in Git, which self-heal puts back. The other adds one that is not.
    for (const action of ['mark-unhealthy', 'check']) {
      const live = await site.get('hs', 'web')
      await site.patch('web', mergePatch(live, await act(action, live, { path: 'web/server' })))
      await site.until('web', 'Succeeded', ({ status }) => status.requests[action]?.value.includes('argocd'))
    }
    await git.sync()
    const told = [...created, ...mending, ...mending, 'REQUEST_ACCEPTED', 'REQUEST_IGNORED']
    await expectAtRest(told)

    git.commitRequests(leftInGit)
    await git.sync()
    await vi.waitFor(async () => expect(await story(site, 'web')).toEqual([...told, 'REQUEST_IGNORED']), 30_000)
    expect(await story(site, 'network')).toEqual(['CREATE_IN_PROGRESS'])
    expect(await inCloud(site)).toEqual(EVERYTHING)
    await site.kubectl(['delete', 'hs', '--all'])
  })
})

test.concurrent('a changed file updates its stack once, whichever object comes first', async ({ site }) => {
  using git = new Repository(site)
  const release = (name: string) =>
    git.commit('base/environment.yaml', (text) => text.replace(/release: \w+/, `release: ${name}`))
  await git.sync()
  await site.until('web', 'Succeeded')

  release('second')
  await git.sync('ConfigMap')
  await git.sync()
  expect((await site.until('web', 'Succeeded')).status.outputs.release).toBe('second')
  expect(await git.prune()).toEqual([expect.stringMatching(/^ConfigMap\/web-/)])

  release('third')
  await git.sync('HeatStack')
  await site.until('web', 'SourceNotReady')
  await git.prune()
  await git.sync()
  expect((await site.until('web', 'Succeeded')).status.outputs.release).toBe('third')

  git.commit('clouds.yaml', (text) => `${text}\n`)
  await git.sync()
  expect(await git.prune()).toEqual([expect.stringMatching(/^Secret\/openstack-/)])
  expect(await story(site, 'web')).toEqual(['CREATE_IN_PROGRESS', 'UPDATE_IN_PROGRESS', 'UPDATE_IN_PROGRESS'])
  expect(await story(site, 'network')).toEqual(['CREATE_IN_PROGRESS'])

  await site.request('web', 'rollback')
  await site.until('web', 'RolledBack')
  await git.sync()
  await sleep(SETTLED_MILLIS)
  expect((await site.until('web', 'RolledBack')).status.outputs.release).toBe('second')
  expect(await git.diff()).toMatchObject({ code: 0 })
  await site.kubectl(['delete', 'hs', '--all'])
})

describe.concurrent('nothing is left after a prune', () => {
  const build = async (site: Site) => {
    using git = new Repository(site)
    await git.sync()
    await site.until('web', 'Succeeded')
    expect(await inCloud(site)).toEqual(EVERYTHING)
  }

  for (const cascade of ['foreground', 'background']) {
    for (const order of ORDERS) {
      test(`of ${order.join(', ')} in the ${cascade}`, async ({ site }) => {
        await build(site)
        for (const part of order) {
          await site.kubectl(['delete', ...PARTS[part], `--cascade=${cascade}`, '--wait=false'])
          await sleep(SETTLED_MILLIS)
        }
        await expectNothingLeft(site)
      })
    }
  }

  test('of the namespace', async ({ site, suite }) => {
    await build(site)
    await suite.cluster.kubectl(['delete', 'namespace', site.name, '--cascade=foreground', '--timeout=200s'])
    expect(await inCloud(site)).toEqual([])
  })

  test('of everything at once, right after the first sync', async ({ site }) => {
    using git = new Repository(site)
    await git.sync()
    await site.kubectl(['delete', 'secrets,configmaps,hs', '-l', TRACKED, '--cascade=foreground', '--wait=false'])
    await expectNothingLeft(site)
  })
})
