import { test } from 'vitest'
import { api, testCloud } from '../../../testbed/cloud/cloud.ts'
import { unique } from '../catalogue/row.ts'
import { ref, resource, ROUTED } from '../catalogue/shorthand.ts'
import { expectDone, withStack } from './stacks.ts'

const { cloud } = await testCloud('admin')
const [identity, network] = [api(cloud, 'identity'), api(cloud, 'network')]
const project = resource('Keystone::Project')
const failing = (after: string) => ({ ...resource('Heat::TestResource', { fail: true }), depends_on: after })

test.concurrent('a grant that was there before outlives the assignment, and a revoked one is drift', ({ expect }) =>
  withStack(async (stack) => {
    const role = resource('Keystone::Role')
    const resources = { project, user: resource('Keystone::User'), theirs: role, ours: role }
    expectDone(await stack.apply({ resources }))
    const { ids } = stack
    const grant = (name: string) => ['projects', ids.project!, 'users', ids.user!, 'roles', ids[name]!]
    await identity.raw('PUT', grant('theirs'))
    const roles = ['theirs', 'ours'].map((name) => ({ role: ref(name), project: ref('project') }))
    const assignment = resource('Keystone::UserRoleAssignment', { user: ref('user'), roles })
    expectDone(await stack.apply({ resources: { ...resources, assignment } }))

    await identity.delete(grant('ours'))
    expect(await stack.drift()).toMatchObject([{ path: 'assignment', kind: 'Changed', properties: ['roles'] }])
    await identity.raw('PUT', grant('ours'))
    expectDone(await stack.apply({ resources: { ...resources, renamed: assignment } }))
    expect(await identity.head(grant('ours'))).toBeDefined()

    expectDone(await stack.apply({ resources }))
    expect(await identity.head(grant('ours'))).toBeUndefined()
    expect(await identity.head(grant('theirs'))).toBeDefined()
  }))

test.concurrent('a rollback gives back the project whose name a successor had taken', ({ expect }) =>
  withStack(async (stack) => {
    const name = unique('contested')
    const named = (more = {}) => ({ parent: project, named: resource('Keystone::Project', { name, ...more }) })
    expectDone(await stack.apply({ resources: named() }))
    const id = stack.ids.named!
    const resources = { ...named({ parent: ref('parent') }), fault: failing('named') }
    const view = await stack.apply({ resources }, { policy: { rollbackOnFailure: true } })
    expect(view).toMatchObject({ stackStatus: 'ROLLBACK_COMPLETE', failure: { path: 'fault' } })
    expect(stack.ids.named).toBe(id)
    expect(await identity.read('projects', id)).toMatchObject({ name })
  }))

test.concurrent("someone else's user blocks the delete of a domain", ({ expect }) =>
  withStack(async (stack) => {
    expectDone(await stack.apply({ resources: { domain: resource('Keystone::Domain') } }))
    const made = await identity.post(['users'], { user: { name: 'stranger', domain_id: stack.ids.domain } })
    const { id } = made.user as { id: string }
    const { failure } = await stack.apply({ resources: {} })
    await identity.delete(['users', id])
    expect(failure).toMatchObject({ category: 'InUse', blockedBy: [{ type: 'user', id }] })
  }))

test.concurrent('a quota puts back the limits that it found, and leaves the others', ({ expect }) =>
  withStack(async (stack) => {
    expectDone(await stack.apply({ resources: { project } }))
    const path = ['quotas', stack.ids.project!]
    await network.put(path, { quota: { network: 7, router: 8 } })
    const quota = resource('Neutron::Quota', { project: ref('project'), network: 9 })
    expectDone(await stack.apply({ resources: { project, quota } }))
    await network.put(path, { quota: { network: 10 } })
    expect(await stack.drift()).toMatchObject([{ path: 'quota', properties: ['network'] }])
    expectDone(await stack.apply({ resources: { project } }))
    const left = await network.get(path)
    await network.delete(path)
    expect(left).toMatchObject({ quota: { network: 7, router: 8 } })
  }))

test.concurrent("without atomic calls, routes are added side by side, and never take someone else's", ({ expect }) =>
  withStack(
    async (stack) => {
      const route = (third: number) => ({ destination: `192.168.${third}.0/24`, nexthop: '10.71.0.9' })
      const one = (third: number) => resource('Neutron::ExtraRoute', { router_id: ref('router'), ...route(third) })
      const resources = { ...ROUTED, router: resource('Neutron::Router'), first: one(1), second: one(2) }
      expectDone(await stack.apply({ resources }))
      const router = stack.ids.router!
      const byHand = (verb: string) => network.put(['routers', router, verb], { router: { routes: [route(3)] } })
      await byHand('add_extraroutes')
      const { failure } = await stack.apply({ resources: { ...resources, third: one(3) } })
      expectDone(await stack.apply({ resources }))
      const live = await network.read('routers', router)
      await byHand('remove_extraroutes')
      expect(failure).toMatchObject({ path: 'third', category: 'InUse' })
      expect(live!.routes).toHaveLength(3)
    },
    (real) => ({ supports: async (feature) => feature !== 'extraroute-atomic' && real.supports(feature) }),
  ))

test.concurrent('a missing extension is named, for a type and for a property', async ({ expect }) => {
  await withStack(
    async (stack) => {
      const { failure } = await stack.apply({ resources: { scope: resource('Neutron::AddressScope') } })
      expect(failure?.message).toContain('extension "address-scope"')
    },
    (real) => ({ supports: async (feature) => feature !== 'address-scope' && real.supports(feature) }),
  )
  await withStack(
    async (stack) => {
      const { failure } = await stack.apply({ resources: { router: resource('Neutron::Router', { ha: true }) } })
      expect(failure?.message).toContain('"ha" needs Neutron\'s extension "l3-ha"')
    },
    (real) => ({
      supports: async (feature) => feature !== 'l3-ha' && real.supports(feature),
      // Neutron refuses a field that it does not know in the same way.
      post: (path) => real.post(path, { router: { unknown: true } }),
    }),
  )
})

test.concurrent('a subnet pool cannot shrink, and a rollback leaves it grown', ({ expect }) =>
  withStack(async (stack) => {
    const pool = (prefix: string) => resource('Neutron::SubnetPool', { prefixes: [prefix] })
    expectDone(await stack.apply({ resources: { pool: pool('10.77.0.0/23') } }))
    const { failure } = await stack.apply({ resources: { pool: pool('10.77.0.0/24') } })
    expect(failure?.message).toContain('cannot give up addresses')
    const resources = { pool: pool('10.77.0.0/22'), fault: failing('pool') }
    const { stackStatus } = await stack.apply({ resources }, { policy: { rollbackOnFailure: true } })
    expect(stackStatus).toBe('ROLLBACK_COMPLETE')
    expect(await network.read('subnetpools', stack.ids.pool!)).toMatchObject({ prefixes: ['10.77.0.0/22'] })
  }))

test.concurrent('a second segment on one physical network is refused, with the first named', ({ expect }) =>
  withStack(async (stack) => {
    const vlan = { network_type: 'vlan', physical_network: 'physnet1' }
    const net = resource('Neutron::ProviderNet', { ...vlan, segmentation_id: 3010, shared: false })
    const segment = resource('Neutron::Segment', { ...vlan, segmentation_id: 3011, network: ref('net') })
    const { failure } = await stack.apply({ resources: { net, segment } })
    expect(failure).toMatchObject({ path: 'segment', category: 'InUse', blockedBy: [{ type: 'segment' }] })
  }))

test.for([
  ['Neutron::Quota', { project: 'admin' }, 'at least one of'],
  ['Neutron::SubnetPool', { prefixes: ['10.0.0.0/8'], min_prefixlen: 24, max_prefixlen: 16 }, 'above "max_prefixlen"'],
  ['Neutron::Segment', { network: 'public', network_type: 'vlan', physical_network: 'a' }, 'vlan segment needs it'],
  ['Neutron::ProviderNet', { network_type: 'flat', segmentation_id: 1 }, 'network_type: vlan'],
  ['Keystone::Group', { roles: [{ role: 'member' }] }, 'either "project" or "domain"'],
  ['Cinder::VolumeType', { name: 'never', projects: ['admin'] }, 'is_public: false'],
  ['Glance::Image', { location: 'x', disk_format: 'raw', container_format: 'ami' }, 'must be ami'],
] as const)('%s refuses properties that do not go together', ([type, properties, message], { expect }) =>
  withStack(async (stack) => {
    const view = await stack.apply({ resources: { wrong: resource(type, properties) } })
    expect(view.failure?.message).toContain(message)
    expect(view.resources).toEqual([])
  }),
)

test.concurrent("an update of a port's binding profile leaves the keys that Nova has set", ({ expect }) =>
  withStack(async (stack) => {
    const profiled = (profile: object) => ({
      resources: {
        net: resource('Neutron::Net'),
        port: resource('Neutron::Port', { network: ref('net'), value_specs: { 'binding:profile': profile } }),
      },
    })
    expectDone(await stack.apply(profiled({ old: 'yes' })))
    const id = stack.ids.port!
    await network.put(['ports', id], { port: { 'binding:profile': { old: 'yes', pci_slot: '0000:03:10.1' } } })
    expectDone(await stack.apply(profiled({ new: 'yes' })))
    expect((await network.read('ports', id))!['binding:profile']).toEqual({ new: 'yes', pci_slot: '0000:03:10.1' })
  }))
