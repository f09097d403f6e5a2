import { randomUUID } from 'node:crypto'
import { expect, onTestFinished, test } from 'vitest'
import { api, testCloud } from '../../../testbed/cloud/cloud.ts'
import { Harness } from '../../../testbed/engine/engine.ts'

async function withSameName(name: string) {
  const { access, cloud } = await testCloud()
  const stack = new Harness({ cloud: access })
  onTestFinished(async () => void (await stack.delete().finally(() => stack.stop())))
  const resources = (description: string) => ({
    key: { type: 'OS::Nova::KeyPair', properties: { name } },
    port: { type: 'OS::Neutron::Port', depends_on: 'key', properties: { network: name, name: description } },
  })
  return { stack, resources, neutron: api(cloud, 'network') }
}

test("a network's name finds the network, although a key pair of the stack has that name for its id", async () => {
  const name = `namesake-${randomUUID()}`
  const { stack, resources, neutron } = await withSameName(name)
  const { network } = (await neutron.post(['networks'], { network: { name } })) as any
  expect((await stack.apply({ resources: resources('a') })).readiness.reason).toBe('Succeeded')
  const { ids } = stack
  for (const description of ['b', 'c']) await stack.apply({ resources: resources(description) })
  expect([stack.ids, (await neutron.read('ports', ids.port!))?.network_id]).toEqual([ids, network.id])
  await stack.delete()
  await neutron.delete(['networks', network.id])
})

test('a network that does not exist is refused before anything is made, although a key pair has its name', async () => {
  const { stack, resources } = await withSameName(`namesake-${randomUUID()}`)
  expect(await stack.apply({ resources: resources('a') })).toMatchObject({
    readiness: { reason: 'Invalid' },
    resources: [],
  })
})
