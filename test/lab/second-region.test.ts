import { expect, onTestFinished, test } from 'vitest'
import { Clouds } from '../../src/resources/cloud/clouds.ts'
import type { Cloud } from '../../src/resources/cloud/cloud.ts'
import { api, LOOPBACK, testCloud } from '../../testbed/cloud/cloud.ts'
import { Harness } from '../../testbed/engine/engine.ts'
import { addToCatalog } from './catalog-entry.ts'
import { unique } from './catalogue/row.ts'
import { ref, resource } from './catalogue/shorthand.ts'
import { catalogue } from '../../src/resources/catalogue.ts'

const { keys, cloud } = await testCloud()
const neutron = api(cloud, 'network')

/** With a login of its own, which has the catalog as it is now. */
function open() {
  const clouds = new Clouds({ catalogue, network: LOOPBACK })
  const stack = new Harness<Cloud>({ name: unique('far'), cloud: clouds.access({ keys, name: 'demo' }, 'test') })
  onTestFinished(async () => {
    await stack.delete().finally(() => stack.stop())
    await clouds.close()
  })
  return stack
}

function embedded(more: object, properties: object) {
  const resources = { net: resource('Neutron::Net'), ...more }
  const inner = { heat_template_version: '2021-04-16', resources, outputs: { net: { value: ref('net') } } }
  return {
    resources: { far: resource('Heat::Stack', { template: JSON.stringify(inner), ...properties }) },
    outputs: { net: { value: { get_attr: ['far', 'outputs', 'net'] } } },
  }
}

// The second region has only a Neutron, so what cannot be made there shows where the requests go.
test('an OS::Heat::Stack lives in a second region of the catalog, and moves back from it', async () => {
  const region = unique('RegionTwo')
  onTestFinished(await addToCatalog('network', new URL(await neutron.url([])).origin, region))
  const [stack, there] = [open(), { context: { region_name: region } }]
  expect((await stack.apply(embedded({}, there))).failure).toBeUndefined()
  const abroad = stack.outputs.net
  expect(await neutron.read('networks', abroad)).toBeDefined()
  await stack.restart()
  expect(await stack.drift()).toEqual([])

  const key = { key: resource('Nova::KeyPair', { name: region }) }
  expect((await stack.apply(embedded(key, there))).failure).toMatchObject({
    path: 'far/key',
    message: expect.stringContaining(`no public endpoint for Nova (compute) in ${region}`),
  })

  expect((await stack.apply(embedded(key, {}))).failure).toBeUndefined()
  expect(stack.outputs.net).not.toBe(abroad)
  expect(await neutron.read('networks', abroad)).toBeUndefined()
  expect((await stack.delete()).released).toBe(true)
})

test("an embedded stack's time-out fails it, and what it had made is still deleted", async () => {
  const stack = open()
  const wait = { ...resource('Heat::Delay', { min_wait: 900 }), depends_on: 'net' }
  const { failure } = await stack.apply(embedded({ wait }, { timeout: 1 }))
  expect(failure).toMatchObject({ path: 'far', category: 'Timeout', message: 'timed out after 60 s' })
  const net = stack.ids['far/net']!
  expect(await neutron.read('networks', net)).toBeDefined()
  expect((await stack.delete()).released).toBe(true)
  expect(await neutron.read('networks', net)).toBeUndefined()
})
