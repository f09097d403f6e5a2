import { expect } from 'vitest'
import type { Answer, HeatClient, Json } from '../../../../testbed/heat-api/client.ts'
import type { Installation, InstalledTest } from '../installation.ts'
import { network, PATIENCE, template } from '../tenants.ts'

/** The marks and hooks of all of them share one annotation, whose value has commas, spaces and an at sign of its own. */
const NAMES = ['a', 'b', 'a,b', 'c @d']
const each = (value: unknown) => Object.fromEntries(NAMES.map((name) => [name, value]))
const RESOURCES = template({ resources: each({ type: 'OS::Heat::TestResource' }) })

/** One request for each of the names, all at once, from two users on two replicas. Gives their statuses. */
async function atOnce(
  site: Installation,
  request: (client: HeatClient, name: string, index: number) => Promise<Answer>,
) {
  const clients = [await site.user('demo'), await site.user('demo-member', site.allProjects)]
  const answers = await Promise.all(NAMES.map((name, index) => request(clients[index % 2]!, name, index)))
  return answers.map(({ status }) => status)
}

async function expectNoStrays(site: Installation): Promise<void> {
  const { stored, simulator } = site
  const users = [await site.user('demo'), await site.user('demo-member')]
  const used = await stored.usedSecretNames('demo')
  const afterRequests = () =>
    Promise.all(users.map((user) => user.get('/stacks'))).then(() => stored.secretNames('demo'))
  await expect.poll(afterRequests, PATIENCE).toEqual(used)
  const credentials = simulator.applicationCredentials().filter(({ owner }) => owner.projectName === 'demo')
  expect(credentials.map(({ name }) => name).toSorted()).toEqual(used.filter((name) => name.includes('credential')))
}

export function concurrencyCases(test: InstalledTest): void {
  test('of several creates of one name, in any case, one wins and the others leave nothing', async ({ site }) => {
    const statuses = await atOnce(site, (client, _, index) =>
      client.send('POST', '/stacks', {
        stack_name: index < 2 ? 'contested' : 'Contested',
        ...network(`contested-${index}`),
      }),
    )
    expect(statuses.toSorted()).toEqual([201, 409, 409, 409])
    const demo = await site.user('demo')
    const { location } = (await demo.send('GET', '/stacks/contested')).headers
    await demo.until(location!.slice(location!.indexOf('/stacks/')), 'CREATE_COMPLETE')
    const networks = site.simulator.census().filter(({ name }) => name?.startsWith('contested'))
    expect(networks).toMatchObject([{ name: `contested-${statuses.indexOf(201)}` }])
    await expectNoStrays(site)
  })

  test('PATCHes of different parameters all take effect', async ({ site }) => {
    const demo = await site.user('demo')
    const parameters = each({ type: 'string', default: 'old' })
    const outputs = { all: { value: NAMES.map((name) => ({ get_param: name })) } }
    const stack = await demo.build('patched', { template: template({ parameters, outputs }) })
    const statuses = await atOnce(site, (client, name) => client.send('PATCH', stack, { parameters: { [name]: name } }))
    expect(statuses).toEqual([202, 202, 202, 202])
    expect((await demo.until(stack, 'UPDATE_COMPLETE')).outputs).toMatchObject([{ output_value: NAMES }])
    await expectNoStrays(site)
  })

  test('marks all take effect, each with its own reason', async ({ site }) => {
    const demo = await site.user('demo')
    const stack = await demo.build('marked', { template: RESOURCES })
    const statuses = await atOnce(site, (client, name) =>
      client.send('PATCH', `${stack}/resources/${encodeURIComponent(name)}`, {
        mark_unhealthy: true,
        resource_status_reason: `${name} is ill`,
      }),
    )
    expect(statuses).toEqual([200, 200, 200, 200])
    const { resources } = await demo.get(`${stack}/resources`)
    expect(
      resources
        .map((row: Json) => `${row.resource_name}: ${row.resource_status} ${row.resource_status_reason}`)
        .toSorted(),
    ).toEqual(NAMES.map((name) => `${name}: CHECK_FAILED ${name} is ill`).toSorted())
  })

  test('hooks are all cleared', async ({ site }) => {
    const demo = await site.user('demo')
    const environment = { resource_registry: { resources: { '*': { hooks: 'pre-create' } } } }
    const stack = await demo.create('hooked', { template: RESOURCES, environment })
    const pauses = async () =>
      JSON.stringify(await demo.get(`${stack}/events`)).match(/CREATE paused until Hook pre-create/g)
    await expect.poll(pauses, PATIENCE).toHaveLength(NAMES.length)
    const statuses = await atOnce(site, (client, name) =>
      client.send('POST', `${stack}/resources/${encodeURIComponent(name)}/signal`, { unset_hook: 'pre-create' }),
    )
    expect(statuses).toEqual([200, 200, 200, 200])
    await demo.until(stack, 'CREATE_COMPLETE')
  })

  test('a delete wins over updates, and they leave nothing', async ({ site }) => {
    const demo = await site.user('demo')
    const stack = await demo.build('doomed', network('doomed'))
    const statuses = await atOnce(site, (client, _, index) =>
      index === 3 ? client.send('DELETE', stack) : client.send('PUT', stack, network('doomed')),
    )
    expect(statuses.join()).toMatch(/^((202|404|409),){3}204$/)
    await demo.until(stack, 'DELETE_COMPLETE')
    expect(site.simulator.census().filter(({ name }) => name === 'doomed')).toEqual([])
    await expectNoStrays(site)
  })
}
