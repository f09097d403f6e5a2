import { expect, test } from 'vitest'
import { inputOf } from '../../../../testbed/engine/engine.ts'
import { onSimulator } from '../on-simulator.ts'
import { bareServer, expectStatus } from './on-cloud.ts'

const template = { resources: { server: bareServer() } }

test.for([
  ['a build is not taken for done', undefined],
  ['a create whose answer was lost is not repeated', 'drop'],
] as const)("while a server's cell is down, %s", async ([, answer]) => {
  const { simulator, stack } = await onSimulator({ transitionMillis: 1 })
  const isBoot = ({ method, path }: { method: string; path: string }) => method === 'POST' && path === 'servers'
  simulator.intercept((request) => {
    if (!isBoot(request)) return undefined
    simulator.novaFaults.cellIsDown = true
    return answer && { answer, effect: 'done' }
  })
  stack.set({ input: inputOf(template) })
  const view = await stack.until(({ readiness }) => readiness.kind !== 'working' || /cell/.test(readiness.message))
  expect(view.readiness).toMatchObject({
    kind: 'working',
    message: expect.stringContaining('its cell does not answer'),
  })
  simulator.novaFaults.cellIsDown = false
  expectStatus(await stack.settled(), 'CREATE_COMPLETE')
  expect(simulator.requests.filter(isBoot)).toHaveLength(1)
})

test('a server in a cell that is down is reported, and not replaced by the next update', async () => {
  const { simulator, stack } = await onSimulator({ transitionMillis: 1 })
  await stack.apply(template)
  const { server } = stack.ids
  simulator.novaFaults.cellIsDown = true
  expect(await stack.drift()).toMatchObject([{ kind: 'Unhealthy', reason: 'Nova cannot tell the state of the server' }])
  const { plan } = await stack.apply({ ...template, description: 'New' }, { policy: { dryRun: true } })
  expect(plan?.changes).toEqual([])
  simulator.novaFaults.cellIsDown = false
  expectStatus(await stack.apply({ ...template, description: 'New' }, { policy: { dryRun: false } }), 'UPDATE_COMPLETE')
  expect(stack.ids.server).toBe(server)
})
