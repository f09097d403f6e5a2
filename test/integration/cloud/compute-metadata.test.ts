import { expect, test } from 'vitest'
import { bareServer, eventually, expectStatus, onCloud, resource } from '../../unit/resources/nova/on-cloud.ts'

const volume = (properties: object) => resource('Cinder::Volume', { size: 1, ...properties })

test.concurrent.for([
  ['servers', bareServer],
  ['volumes', volume],
] as const)(
  'metadata that others put on %s is not drift, and outlives updates',
  async ([collection, make], context) => {
    const { stack, nova, cinder } = await onCloud(context)
    const api = collection === 'servers' ? nova : cinder
    const apply = async (metadata: object, others: object = {}) => {
      await stack.apply(
        { resources: { subject: make({ metadata }), ...others } },
        { policy: { rollbackOnFailure: true } },
      )
      const { 'heatstack:marker': _, ...rest } = (await api.read(collection, stack.ids.subject)).metadata
      return rest
    }
    await apply({ old: 'a', kept: 'b' })
    await api.post([collection, stack.ids.subject, 'metadata'], { metadata: { backup: 'daily' } })
    expect(await stack.drift()).toEqual([])
    expect(await apply({ old: 'a', kept: 'c', 'x.json': 'd' })).toEqual({
      old: 'a',
      kept: 'c',
      'x.json': 'd',
      backup: 'daily',
    })
    expect(await apply({ kept: 'c' })).toEqual({ kept: 'c', backup: 'daily' })

    // A key that the template has given up belongs to whoever sets it next.
    await api.post([collection, stack.ids.subject, 'metadata'], { metadata: { old: 'theirs' } })
    const failing = { last: { ...resource('Heat::TestResource', { fail: true }), depends_on: 'subject' } }
    expect(await apply({ added: 'e' }, failing)).toEqual({ kept: 'c', backup: 'daily', old: 'theirs' })
    expectStatus(stack.view, 'ROLLBACK_COMPLETE')
  },
)

test.concurrent('metadata that others put on a volume outlives the restore of a backup', async (context) => {
  const { stack, cinder, name } = await onCloud(context)
  const apply = (more: object) => stack.apply({ resources: { data: volume(more) } })
  await apply({ metadata: { stale: 'yes' } })
  const { data } = stack.ids
  const { backup } = await cinder.post(['backups'], { backup: { volume_id: data, name } })
  context.onTestFinished(async () => void (await cinder.delete(['backups', backup.id])))
  await eventually(async () => expect((await cinder.read('backups', backup.id)).status).toBe('available'))
  await cinder.post(['volumes', data, 'metadata'], { metadata: { tier: 'gold' } })
  expectStatus(await apply({ metadata: { fresh: 'yes' }, backup_id: backup.id }), 'UPDATE_COMPLETE')
  const { src_backup_id: _, ...metadata } = (await cinder.read('volumes', data)).metadata
  expect(metadata).toEqual({ fresh: 'yes', tier: 'gold' })
})
