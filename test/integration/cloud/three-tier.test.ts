import { readFileSync } from 'node:fs'
import { expect, onTestFinished, test } from 'vitest'
import type { Status } from '../../../src/api/status.ts'
import { CloudObjects } from '../../conformance/lifecycle/cloud-objects.ts'
import { servedNamespace } from '../../conformance/lifecycle/served-namespace.ts'
import { api, testCloud } from '../../../testbed/cloud/cloud.ts'

const EXAMPLE = readFileSync(new URL('../../../examples/three-tier/heatstack.yaml', import.meta.url), 'utf8')
const PATIENCE = '--timeout=8m'

test('the three-tier example is built, described, changed and deleted', { timeout: 600_000 }, async () => {
  const { namespace, operator } = await servedNamespace()
  onTestFinished(async () => {
    await namespace.kubectl(['delete', 'hs', '--all', PATIENCE]).finally(() => operator.stop())
  })
  const { cloud } = await testCloud()
  const objects = new CloudObjects(cloud)
  const ready = async (generation: number) => {
    await namespace.kubectl(['wait', `--for=jsonpath={.status.observedGeneration}=${generation}`, 'hs/shop', PATIENCE])
    await namespace.kubectl(['wait', '--for=condition=Ready', 'hs/shop', PATIENCE])
    const status: Status = (await namespace.get('hs', 'shop')).status
    const made = (status.resources ?? []).map(({ path, type, physicalId = '' }) => ({ path, type, id: physicalId }))
    return { status, made, ids: Object.fromEntries(made.map(({ path, id }) => [path, id])) }
  }
  const change = (parameters: object) =>
    namespace.kubectl(['patch', 'hs', 'shop', '--type=merge', '-p', JSON.stringify({ spec: { parameters } })])
  const server = (id = '') => api(cloud, 'compute').read('servers', id)

  await namespace.apply(EXAMPLE.replace('  cloud:\n', '  cloud:\n    name: demo\n'))
  const first = await ready(1)
  expect(await namespace.kubectl(['get', 'hs'])).toMatch(
    /^NAME +READY +STATUS +PROGRESS +REASON +DRIFTED +AGE\nshop +True +CREATE_COMPLETE +(\d+)\/\1 +Succeeded +\d\w+\n$/,
  )
  const address = await api(cloud, 'network').read('floatingips', first.ids.public_address ?? '')
  expect(address).toMatchObject({ port_id: first.ids['web/port'] })
  expect(first.status.outputs).toEqual({
    url: `http://${address?.floating_ip_address}`,
    app_addresses: [expect.stringMatching(/^10\.80\.0\./), expect.stringMatching(/^10\.80\.0\./)],
    database_password: '******',
  })
  for (const path of ['web', 'app/0', 'app/1', 'database']) {
    expect(await server(first.ids[`${path}/server`]), path).toMatchObject({ status: 'ACTIVE' })
  }
  expect(await api(cloud, 'volume').read('volumes', first.ids.database_volume ?? '')).toMatchObject({
    attachments: [{ server_id: first.ids['database/server'] }],
  })

  const described = await namespace.kubectl(['describe', 'hs', 'shop'])
  expect(described).toMatch(/Conditions:[^]*Reason: +Succeeded\n +Status: +True\n +Type: +Ready/)
  expect(described).toMatch(new RegExp(`Outputs:[^]*URL: +${first.status.outputs?.url}`, 'i'))
  expect(described).toMatch(
    new RegExp(`Resources:[^]*Path: +app/1/server\n +Physical Id: +${first.ids['app/1/server']}`),
  )
  expect(described).toMatch(/^Events:\n[^]*Normal .*heatstack-operator/m)

  await change({ database_flavor: 'm1.medium' })
  const resized = await ready(2)
  expect(resized.status.stackStatus).toBe('UPDATE_COMPLETE')
  expect(resized.ids).toEqual(first.ids)
  expect(await server(first.ids['database/server'])).toMatchObject({ flavor: { original_name: 'm1.medium' } })

  // The proxy's boot script lists the application servers, so it alone has to be replaced.
  await change({ app_servers: 1 })
  const shrunk = await ready(3)
  const changed = first.made.filter(({ path, id }) => shrunk.ids[path] !== id)
  expect(changed.map(({ path }) => path).toSorted()).toEqual(['app/1', 'app/1/port', 'app/1/server', 'web/server'])
  expect(await objects.existing(changed)).toEqual([])
  expect(shrunk.status.outputs?.url).toBe(first.status.outputs?.url)

  await namespace.kubectl(['delete', 'hs', 'shop', PATIENCE])
  expect(await objects.existing([...first.made, ...shrunk.made])).toEqual([])
  expect(await objects.named('shop-')).toEqual([])
  const remaining = () => namespace.kubectl(['get', 'hs,secrets,configmaps,leases', '-o', 'name'])
  await expect
    .poll(async () => (await remaining()).replace('configmap/kube-root-ca.crt\n', ''), { timeout: 30_000 })
    .toBe('secret/openstack\n')
})
