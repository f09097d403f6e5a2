import { expect, test } from 'vitest'
import { serverCheck } from '../../../../src/resources/heat/software/server-check.ts'
import { api, NEVER } from '../../../../testbed/cloud/cloud.ts'
import { fastClock } from '../../../../testbed/engine/fast-clock.ts'
import { onSimulator } from '../on-simulator.ts'

const server = {
  type: 'OS::Nova::Server',
  properties: {
    image: 'cirros',
    flavor: 'm1.tiny',
    networks: [{ network: 'private' }],
    user_data_format: 'SOFTWARE_CONFIG',
  },
}
const job = { type: 'OS::Heat::SoftwareDeployment', properties: { server: { get_resource: 'server' } } }

test.for([
  ['stopped', 'is SHUTOFF'],
  ['deleted', 'no longer exists'],
])('a deployment does not wait out the time-out for a server that was %s', async ([change, words]) => {
  const { simulator, stack } = await onSimulator({}, { clock: fastClock(), signalUrl: 'https://signals.example' })
  await stack.apply({ resources: { server } })
  const nova = api((await stack.desired.cloud!.connect(NEVER)).cloud, 'compute')
  const path = ['servers', stack.ids.server!]
  await (change === 'deleted' ? nova.delete(path) : nova.post([...path, 'action'], { 'os-stop': null }))
  await simulator.settled()
  const { failure } = await stack.apply({ resources: { server, job } })
  expect(failure).toMatchObject({ path: 'job', category: 'Rejected', message: expect.stringContaining(words!) })
})

test('a server that is deleted just before it is read again only ends the wait of a DELETE action', async () => {
  let now = 0
  const context = {
    clock: { now: () => now },
    peer: () => ({ type: server.type, path: 'server' }),
    cloud: { api: () => ({ read: async () => undefined }) },
  }
  const [deleting, creating] = [true, false].map((mayBeGone) => serverCheck(context as never, 'id', mayBeGone))
  now = 60_000
  await expect(deleting!()).resolves.toBeUndefined()
  await expect(creating!()).rejects.toThrow('no longer exists')
})
