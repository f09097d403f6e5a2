import { readFileSync } from 'node:fs'
import { expect, onTestFinished, test } from 'vitest'
import type { Cloud } from '../../src/resources/cloud/cloud.ts'
import { api, testCloud } from '../../testbed/cloud/cloud.ts'
import { Harness } from '../../testbed/engine/engine.ts'

const TEMPLATE = readFileSync(new URL('aws-vpc.yaml', import.meta.url), 'utf8')
const generated = (name: string) => expect.stringMatching(new RegExp(`^vpc-${name}-\\w{12}$`))

// Heat 19 gives the same shapes, but cannot create Attached, and so not Pointed either.
test('a VPC orders itself, has its drift corrected, and leaves nothing behind', { timeout: 400_000 }, async () => {
  const { access, cloud } = await testCloud()
  const neutron = api(cloud, 'network')
  const stack = new Harness<Cloud>({ name: 'vpc', cloud: access })
  onTestFinished(async () => {
    await stack.delete().finally(() => stack.stop())
  })

  expect((await stack.apply(TEMPLATE)).failure).toBeUndefined()
  const { ids } = stack
  const address = await neutron.read('floatingips', ids.Address!)
  expect(address).toMatchObject({ port_id: ids.Port, router_id: ids.Table })
  const byId = ['Vpc', 'Subnet', 'Table', 'Firewall', 'Port', 'Server', 'Group'].map((name) => [name, ids[name]])
  expect(stack.outputs).toEqual({
    references: {
      ...Object.fromEntries(byId),
      ...Object.fromEntries(['Routed', 'Attached', 'Policy'].map((name) => [name, name])),
      ...Object.fromEntries(['Gateway', 'Pointed', 'Launch', 'User'].map((name) => [name, generated(name)])),
      Address: address?.floating_ip_address,
    },
    attributes: ['nova', '10.79.1.9', '10.79.1.9', '10.79.1.9', 'nova', ids.Address, null],
  })

  await neutron.put(['ports', ids.Port!], { port: { security_groups: [] } })
  expect(await stack.drift()).toMatchObject([{ path: 'Port', kind: 'Changed', properties: ['GroupSet'] }])
  stack.set({ policy: { drift: { mode: 'Correct', intervalMillis: 600_000 } } })
  await stack.request('check')
  const groups = async () => (await neutron.read('ports', ids.Port!))?.security_groups
  await expect.poll(groups, { timeout: 60_000, interval: 1000 }).toEqual([ids.Firewall])

  const { name } = (await neutron.read('networks', ids.Vpc!)) as { name: string }
  expect(await stack.delete()).toMatchObject({ released: true })
  expect(await neutron.read('networks', ids.Vpc!)).toBeUndefined()
  expect(await neutron.list(['routers'], 'routers', { query: { name } })).toEqual([])
})
