import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { text } from 'node:stream/consumers'
import { expect, onTestFinished, test } from 'vitest'
import type { Cloud } from '../../../src/resources/cloud/cloud.ts'
import { api, testCloud, testClouds } from '../../../testbed/cloud/cloud.ts'
import { Harness } from '../../../testbed/engine/engine.ts'

/** The test cloud behind a Keystone whose catalog has Neutron in RegionTwo alone, so a network shows where it was made. */
async function splitCloud() {
  const { keys, connection, cloud } = await testCloud()
  const { origin } = new URL(connection.identity.authURL)
  const keystone = createServer((request, response) => {
    const relay = async () => {
      const headers = { 'content-type': 'application/json' }
      const answer = await fetch(origin + request.url, { method: 'POST', headers, body: await text(request) })
      const { token } = (await answer.json()) as { token: { catalog: { type: string; endpoints: object[] }[] } }
      for (const endpoint of token.catalog.find(({ type }) => type === 'network')!.endpoints) {
        Object.assign(endpoint, { region: 'RegionTwo', region_id: 'RegionTwo' })
      }
      response.writeHead(answer.status, { ...headers, 'x-subject-token': answer.headers.get('x-subject-token')! })
      response.end(JSON.stringify({ token }))
    }
    relay().catch((error: unknown) => response.writeHead(500).end(String(error)))
  }).listen(0, '127.0.0.1')
  await once(keystone, 'listening')
  const yaml = keys
    .get('clouds.yaml')!
    .replaceAll(`${origin}`, `http://127.0.0.1:${(keystone.address() as AddressInfo).port}`)
  const access = testClouds.access(
    { keys: new Map([['clouds.yaml', yaml]]), name: 'demo', region: 'RegionOne' },
    'test',
  )
  const stack = new Harness<Cloud>({ name: 'regions', cloud: access })
  onTestFinished(async () => {
    await stack.delete().finally(() => stack.stop())
    keystone.closeAllConnections()
    keystone.close()
  })
  return { stack, neutron: api(cloud, 'network') }
}

const INNER = JSON.stringify({
  AWSTemplateFormatVersion: '2010-09-09',
  Resources: { port: { Type: 'OS::Neutron::Port', Properties: { network: 'private' } } },
  Outputs: { port: { Value: { 'Fn::GetAtt': ['port', 'show'] } } },
})

const inRegion = (region_name?: string) => ({
  resources: { far: { type: 'OS::Heat::Stack', properties: { template: INNER, context: { region_name } } } },
  outputs: { far: { value: { get_attr: ['far', 'outputs'] } } },
})

test('an OS::Heat::Stack looks up, builds, checks and deletes in its own region', async () => {
  const { stack, neutron } = await splitCloud()
  expect((await stack.apply(inRegion('RegionTwo'))).failure).toBeUndefined()
  const port = stack.ids['far/port']!
  expect(stack.outputs).toMatchObject({ far: { port: { id: port } } })
  expect(await neutron.read('ports', port)).toBeDefined()
  await stack.restart()
  expect(await stack.drift()).toEqual([])
  expect((await stack.delete()).released).toBe(true)
  expect(await neutron.read('ports', port)).toBeUndefined()
})

test("without a region it works in the stack's own", async () => {
  const { stack } = await splitCloud()
  expect((await stack.apply(inRegion())).failure?.message).toMatch(/no public endpoint for .* in RegionOne/)
})

test('a region that the cloud lacks is named beside those that it has', async () => {
  const { stack } = await splitCloud()
  expect((await stack.apply(inRegion('Atlantis'))).failure?.message).toMatch(/no region "Atlantis"; it has .*RegionTwo/)
})
