import { expect, test } from 'vitest'
import {
  type Answer,
  bareServer,
  expectStatus,
  NOTHING,
  onCloud,
  ref,
  resource,
} from '../../unit/resources/nova/on-cloud.ts'

const around = {
  group: resource('Neutron::SecurityGroup'),
  open: resource('Neutron::Net', { port_security_enabled: false }),
  subnet: resource('Neutron::Subnet', { network: ref('open'), cidr: '10.74.0.0/24' }),
}
const template = (networks: object[], security_groups: unknown[] = [ref('group')]) => ({
  resources: { ...around, server: bareServer({ networks, security_groups }) },
})
const PRIVATE = { network: 'private' }
const OPEN = { network: ref('open') }
const secured = (port_security_enabled: unknown) => ({ port_extra_properties: { port_security_enabled } })

/** The groups of each of the server's ports, by network. */
async function groupsOf({ stack, portsOf }: Awaited<ReturnType<typeof onCloud>>) {
  const described = (await portsOf(stack.ids.server)).map(({ network_id, security_groups }: Answer) => {
    const groups = security_groups.map((id: string) => (id === stack.ids.group ? 'group' : id))
    return `${network_id === stack.ids.open ? 'open' : 'private'}: ${groups.join() || 'none'}`
  })
  return described.toSorted()
}

test.concurrent('security groups go on each interface that has port security, and on no other', async (context) => {
  const cloud = await onCloud(context)
  const { stack, portsOf, census } = cloud
  expectStatus(await stack.apply(template([PRIVATE, OPEN])), 'CREATE_COMPLETE')
  expect(await groupsOf(cloud)).toEqual(['open: none', 'private: group'])
  expect(await stack.drift()).toEqual([])
  const first = (await portsOf(stack.ids.server)).map(({ id }) => id)

  const down = { ...OPEN, port_extra_properties: { admin_state_up: false } }
  expectStatus(await stack.apply(template([PRIVATE, down, { subnet: ref('subnet') }])), 'UPDATE_COMPLETE')
  expect(await groupsOf(cloud)).toEqual(['open: none', 'open: none', 'private: group'])
  expectStatus(await stack.apply(template([PRIVATE, { ...OPEN, ...secured(true) }])), 'UPDATE_COMPLETE')
  expect(await groupsOf(cloud)).toEqual(['open: group', 'private: group'])
  expectStatus(await stack.apply(template([PRIVATE, OPEN])), 'UPDATE_COMPLETE')
  expect(await groupsOf(cloud)).toEqual(['open: none', 'private: group'])
  expect((await portsOf(stack.ids.server)).map(({ id }) => id)).toContain(first[0])
  await stack.delete()
  expect(await census()).toEqual(NOTHING)
})

test.concurrent('an interface that turns port security off gets no groups', async (context) => {
  const cloud = await onCloud(context)
  const inSpecs = { port_extra_properties: { value_specs: { port_security_enabled: false } } }
  const networks = [PRIVATE, { subnet: 'private-subnet', ...secured(false) }, { ...PRIVATE, ...inSpecs }]
  expectStatus(await cloud.stack.apply(template(networks)), 'CREATE_COMPLETE')
  expect(await groupsOf(cloud)).toEqual(['private: group', 'private: none', 'private: none'])
})

test.concurrent('groups that would filter no interface are refused, but `default` alone is not', async (context) => {
  const cloud = await onCloud(context)
  const { failure } = await cloud.stack.apply(template([OPEN]))
  expect(failure).toMatchObject({ category: 'Template', message: expect.stringContaining('port security is off') })
  expect((await cloud.census()).servers).toBe(0)
  expect((await cloud.stack.apply(template([OPEN], ['default']))).failure).toBeUndefined()
  expect(await groupsOf(cloud)).toEqual(['open: none'])
})
