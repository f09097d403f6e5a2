import { expect, onTestFinished, test } from 'vitest'
import type { JsonObject } from '../../../../src/hot/value/plain.ts'
import { scriptedCloud } from '../../../../testbed/cloud/scripted-cloud.ts'
import { Harness } from '../../../../testbed/engine/engine.ts'
import { fastClock } from '../../../../testbed/engine/fast-clock.ts'
import { resource } from './stack.ts'

const ROOT = '/neutron/v2.0'

/** A Neutron whose new network has the first of these statuses in the create's answer, and the others in later reads. */
async function createNetwork(first: string, ...later: string[]) {
  const cloud = await scriptedCloud()
  const shown = (status: string) => ({ body: { network: { id: 'net', status } } })
  cloud.on(`GET ${ROOT}/networks`, { body: { networks: [] } })
  cloud.on(`POST ${ROOT}/networks`, shown(first))
  cloud.on(`GET ${ROOT}/networks/net`, ...later.map(shown))
  const stack = new Harness({ clock: fastClock(), cloud: cloud.clouds.access({ keys: cloud.keys }, 'stack') })
  onTestFinished(() => stack.stop())
  const { failure } = await stack.apply({ resources: { net: resource('Net') } })
  return { cloud, stack, failure: failure?.message, reads: cloud.seen(`GET ${ROOT}/networks/net`).length }
}

test.for([
  [['ACTIVE'], 0, undefined],
  [['BUILD', 'BUILD', 'ACTIVE'], 2, undefined],
  [['ERROR', 'ERROR'], 1, 'The status of network net is ERROR.'],
] as const)('a new network with the statuses %j is read %d times', async ([[first, ...later], reads, failure]) => {
  const created = await createNetwork(first, ...later)
  expect([created.reads, created.failure]).toEqual([reads, failure])
})

test.for([
  ['another network', 'other', 1],
  ['the network', 'net', 0],
] as const)('a delete looks for gateway connections, and finds one on %s', async ([, network_id, deletes]) => {
  const { cloud, stack } = await createNetwork('ACTIVE', 'ACTIVE')
  const list = (path: string, ...items: JsonObject[]) =>
    cloud.on(`GET ${ROOT}/${path}`, { body: { [path.replaceAll('-', '_')]: items } })
  list('extensions', { alias: 'l2-gateway-connection' })
  list('subnets')
  list('l2-gateway-connections', { id: 'theirs', network_id })
  cloud.on(`DELETE ${ROOT}/networks/net`, { status: 204 })
  await stack.apply({ resources: {} })
  expect(cloud.seen(`DELETE ${ROOT}/networks/net`)).toHaveLength(deletes)
})
