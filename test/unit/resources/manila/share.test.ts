import { expect, test } from 'vitest'
import { endpoint, fault, scriptedCloud } from '../../../../testbed/cloud/scripted-cloud.ts'
import { expectStatus, resource } from '../nova/on-cloud.ts'
import { scriptedStack } from '../scripted-stack.ts'

const ROOT = '/manila/v2'
const template = (more: object = {}) => ({
  resources: { share: resource('Manila::Share', { share_protocol: 'NFS', size: 1, ...more }) },
})

/** A current Manila with one share, which shows each of `state.statuses` once and the last from then on. */
async function withShare() {
  const cloud = await scriptedCloud()
  cloud.token.catalog = [endpoint('sharev2', cloud.url + ROOT)]
  cloud.on(`GET ${ROOT}/`, { body: { versions: [{ id: 'v2.0', min_version: '2.0', version: '2.99' }] } })
  const state = { statuses: ['available'], exists: true }
  const list = (path: string, key: string, items: Record<string, string>[]) =>
    cloud.on(`GET ${ROOT}/${path}`, { body: { [key]: items } })
  list('shares/detail', 'shares', [])
  list('share-access-rules', 'access_list', [])
  cloud.on(`POST ${ROOT}/shares`, { body: { share: { id: 'one' } } })
  cloud.on(`GET ${ROOT}/shares/one`, () => {
    const status = state.statuses.length > 1 ? state.statuses.shift() : state.statuses[0]
    return state.exists ? { body: { share: { id: 'one', status } } } : fault(404, 'Share one could not be found.')
  })
  cloud.on(`DELETE ${ROOT}/shares/one`, () => {
    if (state.statuses[0] !== 'available') return fault(403, 'Invalid share: Share status must be available.')
    state.exists = false
    return { status: 202 }
  })
  const stack = scriptedStack(cloud)
  expectStatus(await stack.apply(template()), 'CREATE_COMPLETE')
  return { cloud, state, list, stack }
}

test('a share is deleted once its back end has restarted', async () => {
  const { cloud, state, stack } = await withShare()
  state.statuses = [...Array<string>(8).fill('ensuring'), 'available']
  expectStatus(await stack.delete(), 'DELETE_COMPLETE')
  expect(cloud.seen(`DELETE ${ROOT}/shares/one`)).toHaveLength(1)
})

test.for(['ensuring', 'extending_error', 'migrating'])(
  'a share that stays %s is not said to be in use',
  async (status) => {
    const { state, stack } = await withShare()
    state.statuses = [status]
    const { failure } = await stack.delete()
    expect(failure).toMatchObject({ category: 'Rejected', message: expect.stringContaining(`its status is ${status}`) })
  },
)

test('a deferred deletion counts as done', async () => {
  const { cloud, state, stack } = await withShare()
  cloud.on(`DELETE ${ROOT}/shares/one`, () => ((state.statuses = ['deferred_deleting']), { status: 202 }))
  expectStatus(await stack.delete(), 'DELETE_COMPLETE')
})

test('a share that Manila lists after a deferred deletion does not hold up the next stack', async () => {
  const { cloud, state, stack } = await withShare()
  const { share } = JSON.parse(cloud.seen(`POST ${ROOT}/shares`)[0]!.body)
  cloud.on(`DELETE ${ROOT}/shares/one`, () => ((state.statuses = ['deferred_deleting']), { status: 202 }))
  await stack.delete()
  cloud.on(`GET ${ROOT}/shares/detail`, { body: { shares: [{ ...share, id: 'one', status: 'deferred_deleting' }] } })
  cloud.on(`POST ${ROOT}/shares`, { body: { share: { id: 'two' } } })
  cloud.on(`GET ${ROOT}/shares/two`, { body: { share: { id: 'two', status: 'available' } } })
  expectStatus(await scriptedStack(cloud, stack.store.id).apply(template()), 'CREATE_COMPLETE')
})

test('a share that is deleted while it is built does not count as created', async () => {
  const { cloud, state } = await withShare()
  state.statuses = ['deferred_deleting']
  expect((await scriptedStack(cloud).apply(template())).failure?.message).toContain('deferred_deleting')
})

test("a share's snapshots, replicas, backups and locks are named, though another list is forbidden", async () => {
  const { cloud, list, stack } = await withShare()
  cloud.on(`DELETE ${ROOT}/shares/one`, fault(409, 'Share one has replicas.'))
  list('snapshots', 'snapshots', [{ id: 'snapshot' }])
  list('share-replicas', 'share_replicas', [
    { id: 'itself', replica_state: 'active' },
    { id: 'replica', replica_state: 'in_sync' },
  ])
  list('share-backups', 'share_backups', [{ id: 'backup' }])
  list('resource-locks', 'resource_locks', [{ id: 'lock' }])
  cloud.on(`GET ${ROOT}/share-transfers`, fault(403, 'Policy does not allow this.'))
  expect((await stack.delete()).failure?.blockedBy).toEqual([
    { type: 'share_snapshot', id: 'snapshot' },
    { type: 'share_replica', id: 'replica' },
    { type: 'share_backup', id: 'backup' },
    { type: 'resource_lock', id: 'lock' },
  ])
  expect(cloud.seen(`GET ${ROOT}/share-backups`)[0]?.headers).toMatchObject({
    'x-openstack-manila-api-version': '2.80',
    'x-openstack-manila-api-experimental': 'true',
  })
})

test('an access rule that stays queued fails with its state', async () => {
  const { cloud, list, stack } = await withShare()
  const rule = { access_type: 'ip', access_to: '10.0.0.1' }
  cloud.on(`POST ${ROOT}/shares/one/action`, () => {
    list('share-access-rules', 'access_list', [{ ...rule, state: 'queued_to_apply' }])
    return { status: 202 }
  })
  const { failure } = await stack.apply(template({ access_rules: [rule] }))
  expect(failure?.message).toContain('is still queued_to_apply after 10 minutes')
})
