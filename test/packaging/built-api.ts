import { type Dispatcher, fetch } from 'undici'
import { expect } from 'vitest'
import type { KubeObject } from '../../testbed/cluster/kubernetes.ts'
import { DEMO, PASSWORD } from '../../testbed/simulator/accounts.ts'
import type { Simulator } from '../../testbed/simulator/index.ts'

const TEMPLATE = {
  heat_template_version: '2021-04-16',
  resources: { net: { type: 'OS::Neutron::Net' } },
  outputs: { id: { value: { get_resource: 'net' } } },
}

export const authUrlOf = (simulator: Simulator) => `${simulator.url}/identity/v3`

async function logIn(simulator: Simulator) {
  const identity = { methods: ['password'], password: { user: { id: DEMO.userId, password: PASSWORD } } }
  const response = await fetch(`${authUrlOf(simulator)}/auth/tokens`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ auth: { identity, scope: { project: { id: DEMO.projectId } } } }),
  })
  expect(response.status).toBe(201)
  return response.headers.get('x-subject-token')!
}

/** A create runs on one of the API's worker threads and a show on the other. An operator must be running. */
export async function expectRunsStack(url: string, simulator: Simulator, dispatcher?: Dispatcher) {
  const headers = { 'x-auth-token': await logIn(simulator), 'content-type': 'application/json' }
  const call = async (path: string, body?: object): Promise<KubeObject> => {
    const request = { headers, dispatcher, ...(body && { method: 'POST', body: JSON.stringify(body) }) }
    return (await fetch(`${url}/v1/${DEMO.projectId}${path}`, request)).json()
  }
  expect(await call('/stacks', { stack_name: 'built', template: TEMPLATE })).toHaveProperty('stack.id')
  const show = async () => (await call('/stacks/built')).stack
  await expect.poll(show, { timeout: 60_000, interval: 300 }).toMatchObject({ stack_status: 'CREATE_COMPLETE' })
  expect(simulator.census().map(({ id }) => id)).toContain((await show()).outputs[0].output_value)
}
