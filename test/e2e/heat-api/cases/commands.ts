import { expect } from 'vitest'
import { type HeatClient, type Json, send } from '../../../../testbed/heat-api/client.ts'
import type { Installation, InstalledTest } from '../installation.ts'
import { network, template } from '../tenants.ts'

const idsOf = (rows: readonly Json[]): string[] => rows.map(({ id }) => id)

/** Keeps the operator stopped meanwhile, so that the API alone must know that the command is in progress. */
async function withoutOperator<T>({ operator }: Installation, work: () => Promise<T>): Promise<T> {
  process.kill(operator.pid!, 'SIGSTOP')
  return work().finally(() => process.kill(operator.pid!, 'SIGCONT'))
}

/** Follows the markers until a page is empty, as heatclient does. */
async function paged(client: HeatClient, path: string, key: string): Promise<string[][]> {
  const pages: string[][] = []
  for (let marker = ''; ; marker = `&marker=${pages.at(-1)?.at(-1)}`) {
    const page = idsOf((await client.get(`${path}&limit=2${marker}`))[key])
    if (page.length === 0 || pages.push(page) > 50) return pages
  }
}

export function commandCases(test: InstalledTest): void {
  test('the first GET after each kind of write says that it is in progress, on any replica', async ({ site }) => {
    const [writer, reader] = [await site.user('demo'), await site.user('demo', site.allProjects)]
    const body = network('lifecycle')
    const stack = await withoutOperator(site, async () => {
      const created = await writer.create('lifecycle', body)
      expect(await reader.status(created)).toBe('CREATE_IN_PROGRESS')
      expect((await writer.get('/stacks?name=lifecycle')).stacks).toMatchObject([
        { stack_status: 'CREATE_IN_PROGRESS' },
      ])
      return created
    })
    await reader.until(stack, 'CREATE_COMPLETE')
    const command = async (action: string, method: string, path: string, sent?: object) => {
      const status = await withoutOperator(site, () =>
        writer.call(method, stack + path, sent).then(() => reader.status(stack)),
      )
      expect(status).toBe(`${action}_IN_PROGRESS`)
      await reader.until(stack, `${action}_COMPLETE`)
    }
    await command('UPDATE', 'PUT', '', network('renamed'))
    await command('UPDATE', 'PATCH', '', {})
    for (const action of ['suspend', 'resume', 'check'])
      await command(action.toUpperCase(), 'POST', '/actions', { [action]: null })

    // Taking a snapshot waits for the operator's answer, by which time a network's may be complete.
    const { id } = await writer.call('POST', `${stack}/snapshots`, {})
    expect(await reader.status(stack)).toMatch(/^SNAPSHOT_/)
    await reader.until(stack, 'SNAPSHOT_COMPLETE')
    await command('RESTORE', 'POST', `/snapshots/${id}/restore`)
    await command('DELETE', 'DELETE', '')
    expect(site.simulator.census().filter(({ name }) => name === 'renamed')).toEqual([])
  })

  test('an update with no change runs, each time', async ({ site }) => {
    const demo = await site.user('demo')
    const stack = await demo.build('unchanged', network('unchanged'))
    const resources = await demo.get(`${stack}/resources`)
    for (const method of ['PUT', 'PUT', 'PATCH']) {
      const [{ id: marker }] = (await demo.get(`${stack}/events?sort_dir=desc&limit=1`)).events
      await demo.call(method, stack, network('unchanged'))
      expect((await demo.until(stack, 'UPDATE_COMPLETE')).updated_time).not.toBeNull()
      expect((await demo.get(`${stack}/events?sort_dir=asc&marker=${marker}`)).events).toMatchObject([
        {
          resource_name: 'unchanged',
          resource_status: 'UPDATE_IN_PROGRESS',
          resource_status_reason: 'Stack UPDATE started',
        },
        { resource_name: 'unchanged', resource_status: 'UPDATE_COMPLETE', physical_resource_id: stack.split('/')[3] },
      ])
    }
    expect(await demo.get(`${stack}/resources`)).toEqual(resources)
  })

  test("a failure's reason names the root cause, and an update with no change tries again", async ({ site }) => {
    const demo = await site.user('demo')
    const stopFailing = site.simulator.intercept(({ method, path }) =>
      method === 'POST' && path === 'networks' ? { answer: 400, message: 'No VLAN is left' } : undefined,
    )
    const files = { 'inner.yaml': JSON.stringify(network('retried').template) }
    const body = { template: template({ resources: { outer: { type: 'inner.yaml' } } }), files }
    const stack = await demo.create('retried', body)
    const failed = await demo.until(stack, 'CREATE_FAILED').finally(stopFailing)
    expect(failed.stack_status_reason).toMatch(
      /^Resource CREATE failed: .*resources.outer.resources.net: .*No VLAN is left/,
    )
    await demo.call('PUT', stack, body)
    await demo.until(stack, 'UPDATE_COMPLETE')
  })

  test('a check fails for an object that has gone, and the next update replaces it', async ({ site }) => {
    const demo = await site.user('demo')
    const stack = await demo.build('checked', network('checked'))
    const resource = async () => (await demo.get(`${stack}/resources/net`)).resource
    const { physical_resource_id: id } = await resource()
    await send('DELETE', `${site.simulator.url}/network/v2.0/networks/${id}`, {
      headers: { 'x-auth-token': demo.options.token },
    })
    await demo.call('POST', `${stack}/actions`, { check: null })
    expect((await demo.until(stack, 'CHECK_FAILED')).stack_status_reason).toMatch(/^Resource CHECK failed: net/)
    expect(await resource()).toMatchObject({ resource_status: 'CHECK_FAILED' })
    const { events } = await demo.get(`${stack}/events?sort_dir=desc&limit=1`)
    expect(events).toMatchObject([{ resource_name: 'checked', resource_status: 'CHECK_FAILED' }])

    await demo.call('PATCH', stack, {})
    await demo.until(stack, 'UPDATE_COMPLETE')
    const { physical_resource_id: replacement, resource_status: status } = await resource()
    expect(status).toBe('CREATE_COMPLETE')
    expect(site.simulator.census().filter(({ name }) => name === 'checked')).toMatchObject([{ id: replacement }])
  })

  test('markers page through events and stacks in both directions', async ({ site }) => {
    const demo = await site.user('demo')
    const names = ['page-b', 'Page-c', 'page-a', 'page-e', 'page-d']
    const resources = { a: { type: 'OS::Heat::TestResource' }, b: { type: 'OS::Heat::TestResource' } }
    const stacks = await Promise.all(
      names.map((name) => demo.build(name, { template: template({ resources }), tags: 'paged' })),
    )
    for (const [path, key, count] of [
      [`${stacks[0]}/events?nested_depth=0`, 'events', 6],
      ['/stacks?tags=paged', 'stacks', 5],
      ['/stacks?tags=paged&sort_keys=stack_name', 'stacks', 5],
    ] as const) {
      const all = idsOf((await demo.get(`${path}&sort_dir=asc`))[key])
      expect(new Set(all).size).toBe(count)
      expect(await paged(demo, `${path}&sort_dir=asc`, key)).toEqual([all.slice(0, 2), all.slice(2, 4), all.slice(4)])
      expect((await paged(demo, `${path}&sort_dir=desc`, key)).flat()).toEqual(all.toReversed())
    }
    const first = await demo.get('/stacks?tags=paged&sort_keys=stack_name&sort_dir=asc&limit=3&with_count=true')
    expect(first).toMatchObject({
      count: 5,
      stacks: ['page-a', 'page-b', 'Page-c'].map((name) => ({ stack_name: name })),
    })
    const next = await send('GET', first.links[0].href, { headers: { 'x-auth-token': demo.options.token } })
    expect(next.body.stacks).toMatchObject([{ stack_name: 'page-d' }, { stack_name: 'page-e' }])
  })
}
