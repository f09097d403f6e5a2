import { expect, vi } from 'vitest'
import type { KubeObject } from '../../../../testbed/cluster/kubernetes.ts'
import { heatStack, hot, PATIENCE, type Site } from '../../harness.ts'
import { EVERYTHING, EXAMPLE_BASE, inCloud, overlay } from '../example.ts'
import { badCommitAndFix, release } from './bad-commit.ts'
import { ECHO } from './situations.ts'
import { type ArgoCdTest, filesOf, operationsOf, PRUNE_LAST } from './suite.ts'

async function versions(site: Site) {
  const objects = await site.list('hs,configmaps,secrets')
  return objects.map(({ metadata }) => [metadata.name, metadata.resourceVersion])
}

function requests(values: Record<string, string>) {
  const web = Object.fromEntries(Object.entries(values).map(([name, value]) => [`heatstack.dev/${name}`, value]))
  return overlay({ annotations: { web } })
}

export function commitTests(test: ArgoCdTest): void {
  for (const [how, waves, syncOptions] of [
    ['as the example is', false, undefined],
    ['with waves', true, undefined],
    ['with PruneLast', false, PRUNE_LAST],
    ['with waves and PruneLast', true, PRUNE_LAST],
  ] as const) {
    test(`the fix of a bad commit is synced ${how}`, async ({ app, site }) => {
      app.syncOptions = syncOptions
      await badCommitAndFix(app, site, { waves })
    })
  }

  test('a failed update is rolled back, stays so, and ends with the revert', async ({ app, site }) => {
    const template = JSON.parse(ECHO.template.inline)
    template.resources.broken = { type: 'OS::Heat::TestResource', depends_on: 'held', properties: { fail: true } }
    await app.push(filesOf(heatStack('web', ECHO)))
    await app.untilSynced()
    await app.push(filesOf(heatStack('web', { template: { inline: hot(template) }, parameters: { value: 'two' } })))
    await app.untilHealth('web', 'Degraded', /^Failed: broken/)

    await app.runAction('web', 'rollback')
    await app.untilHealth('web', 'Degraded', /^RolledBack/)
    await app.sync()
    await app.untilSynced('Degraded')
    expect((await site.until('web', 'RolledBack')).status.outputs.value).toBe('one')

    await app.revert()
    await app.untilSynced()
    const { status } = await site.untilOutput('web', 'one')
    expect(status.resources.map(({ path }: KubeObject) => path)).toEqual(['held'])
  })

  test('self-heal undoes an edit, and builds a deleted stack again', async ({ app, site }) => {
    await app.push(filesOf(heatStack('web', ECHO)))
    await app.untilSynced()
    await site.patch('web', { spec: { parameters: { value: 'by hand' } } })
    const healed = await site.until('web', 'Succeeded', ({ metadata }) => metadata.generation === 3)
    expect(healed.status.outputs.value).toBe('one')
    await site.kubectl(['delete', 'hs', 'web', '--wait=false'])
    await site.until('web', 'Succeeded', ({ metadata }) => metadata.uid !== healed.metadata.uid)
    await app.untilSynced()
  })

  test('a changed file updates its stack once, and new credentials start nothing', async ({ app, site }) => {
    app.repository.copy(EXAMPLE_BASE, 'base')
    await app.push(overlay())
    await app.untilSynced()
    await app.push(release('second'))
    await site.until('web', 'Succeeded', ({ status }) => status.outputs.release === 'second')
    await app.push({ 'clouds.yaml': (text) => `${text}\n` })
    await app.untilSynced()
    await site.until('web', 'Succeeded')
    expect(await operationsOf(site, 'web')).toEqual(['CREATE_IN_PROGRESS', 'UPDATE_IN_PROGRESS'])
    expect(await operationsOf(site, 'network')).toEqual(['CREATE_IN_PROGRESS'])

    // The ConfigMap of the first release has been pruned.
    await app.runAction('web', 'rollback')
    expect((await site.until('web', 'RolledBack')).status.outputs.release).toBe('first')
    await app.untilSynced('Degraded')
  })

  for (const [side, syncOptions] of [
    ['server', undefined],
    ['client', []],
  ] as const) {
    test(`with ${side}-side apply, an idle sync changes nothing and a request in Git runs once`, async ({
      app,
      site,
    }) => {
      const told: string[] = []
      const untilTold = async (...more: string[]) => {
        told.push(...more)
        await vi.waitFor(async () => expect(await operationsOf(site, 'web')).toEqual(told), PATIENCE)
        await site.until('web', 'Succeeded')
        await app.untilSynced()
      }
      app.syncOptions = syncOptions
      app.repository.copy(EXAMPLE_BASE, 'base')
      const leftInGit = { cancel: '1', rollback: '1', retry: '1', 'mark-unhealthy': 'web/server@1' }
      await app.push(requests(leftInGit))
      await app.untilSynced()
      await untilTold(...Object.keys(leftInGit).map(() => 'REQUEST_IGNORED'), 'CREATE_IN_PROGRESS')
      const before = await versions(site)
      await app.sync()
      await app.sync()
      expect(await versions(site)).toEqual(before)

      await app.push(requests({ ...leftInGit, 'mark-unhealthy': 'web/server@2' }))
      await untilTold('REQUEST_ACCEPTED', 'UPDATE_IN_PROGRESS')
      await app.runAction('web', 'check')
      await untilTold('REQUEST_ACCEPTED')
      await app.revert()
      await untilTold('REQUEST_IGNORED')

      // This action overwrites an annotation that is in Git. Self-heal puts the old value back, which does not run.
      await app.runAction('web', 'retry')
      const isHealed = ({ metadata, status }: KubeObject) =>
        metadata.annotations['heatstack.dev/retry'] === '1' && status.requests.retry.value === '1'
      expect((await site.until('web', 'Succeeded', isHealed)).status.requests.retry.result).toBe('Ignored')
      expect(await operationsOf(site, 'network')).toEqual(['CREATE_IN_PROGRESS'])
      expect(await inCloud(site)).toEqual(EVERYTHING)
    })
  }
}
