import { cpSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { describe, expect, vi } from 'vitest'
import { temporaryFolder } from '../../../testbed/process/process.ts'
import { endToEnd, PATIENCE, type Site } from '../harness.ts'
import { EVERYTHING, EXAMPLE_BASE, inCloud, overlay } from './example.ts'

const TRACKED = 'app.kubernetes.io/instance=shop'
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

const test = endToEnd({ sites: 2 * ORDERS.length + 2 })

async function applyExample(site: Site) {
  const folder = temporaryFolder('example')
  cpSync(EXAMPLE_BASE, join(folder.path, 'base'), { recursive: true })
  const files = overlay({ more: { labels: [{ pairs: Object.fromEntries([TRACKED.split('=')]) }] } })
  for (const [path, text] of Object.entries(files)) writeFileSync(join(folder.path, path), text)
  await site.kubectl(['apply', '--server-side', '-k', folder.path]).finally(() => folder.remove())
}

async function expectNothingLeft(site: Site) {
  await site.kubectl(['wait', '--for=delete', 'hs/web', 'hs/network', '--timeout=200s'])
  expect(await inCloud(site)).toEqual([])
  // The garbage collector ends a delete in the foreground in its own time.
  await vi.waitFor(async () => expect(await site.list('configmaps,secrets')).toEqual([]), PATIENCE)
}

describe.concurrent('nothing is left after a delete', () => {
  const build = async (site: Site) => {
    await applyExample(site)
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
    await applyExample(site)
    await site.kubectl(['delete', 'secrets,configmaps,hs', '-l', TRACKED, '--cascade=foreground', '--wait=false'])
    await expectNothingLeft(site)
  })
})
