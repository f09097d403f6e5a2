import { setTimeout } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { api } from '../../../testbed/cloud/cloud.ts'
import { scriptedCloud } from '../../../testbed/cloud/scripted-cloud.ts'

const [PORTS, FLAVOR] = ['GET /neutron/v2.0/ports', 'GET /nova/v2.1/flavors/small']
const HOUR = 3_600_000

async function start(gatherMillis: number) {
  const cloud = await scriptedCloud()
  cloud.on(PORTS, ({ query }) => ({ body: { ports: query.getAll('id').map((id) => ({ id })) } }))
  cloud.on(`${PORTS}/now`, { body: { port: { id: 'now' } } })
  cloud.on(FLAVOR, { body: { flavor: { id: 'small' } } })
  const connect = async (owner: string) => (await cloud.connect(owner)).gathering!(gatherMillis).cloud
  return { cloud, stacks: [await connect('a'), await connect('b')] as const }
}

test('stacks that ask a moment apart share their reads and their lists', async () => {
  const { cloud, stacks } = await start(100)
  const found = stacks.map(async (stack, index) => {
    await setTimeout(index * 20)
    return Promise.all([
      api(stack, 'network').read('ports', `port${index}`),
      api(stack, 'compute').read('flavors', 'small'),
      api(stack, 'network').list(['ports'], 'ports', { shared: true, query: { id: 'listed' } }),
    ])
  })
  expect(await Promise.all(found)).toEqual(
    ['port0', 'port1'].map((id) => [{ id }, { id: 'small' }, [{ id: 'listed' }]]),
  )
  expect([cloud.seen(PORTS).length, cloud.seen(FLAVOR).length]).toEqual([2, 1])
})

test('a read that waits for others holds up no other work, and can be given up', async () => {
  const { cloud, stacks } = await start(HOUR)
  const stop = new AbortController()
  const waiting = stacks[0].api('network', { signal: stop.signal, forceSignal: stop.signal }).read('ports', 'later')
  expect(await (await cloud.service('network')).read('ports', 'now')).toEqual({ id: 'now' })
  stop.abort('stopped')
  await expect(waiting).rejects.toBe('stopped')
})
