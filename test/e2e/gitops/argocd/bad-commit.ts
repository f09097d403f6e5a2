import { expect } from 'vitest'
import type { Application } from '../../../../testbed/argocd/application.ts'
import type { Site } from '../../harness.ts'
import { EVERYTHING, EXAMPLE_BASE, inCloud, overlay } from '../example.ts'
import { operationsOf, wave } from './suite.ts'

export function release(name: string) {
  return { 'base/environment.yaml': (text: string) => text.replace(/release: \w+/, `release: ${name}`) }
}

/** Takes the example through its first sync, a commit with a typo in the stack that the other needs, the fix, and a prune. */
export async function badCommitAndFix(app: Application, site: Site, { waves = false } = {}): Promise<void> {
  app.repository.copy(EXAMPLE_BASE, 'base')
  await app.push(overlay({ annotations: waves ? { web: wave(1) } : {} }))
  await app.untilSynced()
  await site.until('web', 'Succeeded')
  expect(await inCloud(site)).toEqual(EVERYTHING)

  await app.push({
    ...release('second'),
    'base/network.yaml': (text) => text.replace('cidr:', 'name: shop\n      cdir:'),
  })
  await app.untilHealth('network', 'Degraded', /^Invalid: .*cdir/)
  await app.untilHealth('web', 'Degraded', /^DependencyNotReady: .*"network".*cdir/)

  await app.push({ 'base/network.yaml': (text) => text.replace('cdir:', 'cidr:') })
  await app.untilSynced()
  await site.until('web', 'Succeeded', ({ status }) => status.outputs.release === 'second')
  for (const name of ['network', 'web']) {
    expect(await operationsOf(site, name), name).toEqual(['CREATE_IN_PROGRESS', 'UPDATE_IN_PROGRESS'])
  }
  expect(await site.list('configmaps', '-l', '!heatstack.dev/outputs-of')).toHaveLength(3)

  await app.push(overlay({ more: { resources: [] } }))
  await app.untilSynced()
  expect([await inCloud(site), await site.list('hs,configmaps'), await site.state()]).toEqual([[], [], []])
}
