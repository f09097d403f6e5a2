import { afterAll, expect, test, vi } from 'vitest'
import { api } from '../../../testbed/cloud/cloud.ts'
import { byPassword, HeatClient, logIn } from '../../../testbed/heat-api/client.ts'
import { echo } from '../catalogue/rows/mistral.ts'
import { servedProject } from './served-project.ts'

const project = await servedProject('workflows')
afterAll(() => project.remove(), 180_000)

test("a workflow takes signals through Heat's API, and the stack's event sink outlasts a PATCH", async () => {
  const { name, variables, apiUrl, cloud } = project
  const login = await logIn(variables.OS_AUTH_URL, byPassword(name, name, name))
  const heat = new HeatClient({ url: apiUrl, ...login })
  const sinks = [{ type: 'zaqar-queue', target: 'events', ttl: 120 }]
  const template = { heat_template_version: '2021-04-16', resources: { flow: echo() } }
  const stack = await heat.build('flows', { template, environment: { event_sinks: sinks } })

  const refused = await heat.send('POST', `${stack}/resources/flow/signal`, { input: { other: 1 } })
  expect([refused.status, refused.text]).toEqual([400, expect.stringContaining('has no input')])
  await heat.call('POST', `${stack}/resources/flow/signal`, { input: { word: 'hello' } })
  await vi.waitFor(
    async () => {
      const { attributes } = (await heat.get(`${stack}/resources/flow?with_attr=executions`)).resource
      expect(attributes.executions).toMatchObject([{ state: 'SUCCESS', output: { word: 'hello' } }])
    },
    { timeout: 60_000, interval: 1000 },
  )

  await heat.call('PATCH', stack, {})
  await heat.until(stack, 'UPDATE_COMPLETE')
  expect((await heat.get(`${stack}/environment`)).event_sinks).toEqual(sinks)
  await heat.remove(stack)
  const zaqar = api(cloud, 'messaging')
  await vi.waitFor(
    async () => {
      const messages: any[] = await zaqar.list(['queues', 'events', 'messages'], 'messages', { query: { echo: true } })
      const own = messages.map(({ body }) => body.payload).filter(({ resource_name }) => resource_name === 'flows')
      const ended = own.filter(({ resource_status }) => resource_status === 'COMPLETE')
      expect(ended.map(({ resource_action }) => resource_action)).toEqual(['CREATE', 'UPDATE', 'DELETE'])
    },
    { timeout: 30_000, interval: 1000 },
  )
  await zaqar.delete(['queues', 'events'])
})
