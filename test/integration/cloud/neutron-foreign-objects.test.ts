import { describe, it, type TestContext } from 'vitest'
import { network, createEngine, ref, resource, routedNetwork, server } from '../../unit/resources/neutron/stack.ts'

type Resources = Record<string, object>

const SLAAC = {
  net: resource('Net'),
  subnet: resource('Subnet', { network: ref('net'), cidr: 'fd00:63::/64', ip_version: 6, ipv6_address_mode: 'slaac' }),
}

/** Builds a second stack on the first, fails to delete the first, and then deletes both. */
async function blockedDelete(test: TestContext, own: Resources, theirs: (ids: Record<string, string>) => Resources) {
  const stack = await createEngine(test)
  await stack.reach(own)
  const otherStack = await createEngine(test)
  const ids = stack.ids()
  await otherStack.reach(theirs(ids))
  const foreign = otherStack.ids()

  const failure = await stack.failToDestroy()
  test.expect(failure.category).toBe('InUse')
  test.expect(await otherStack.drift()).toEqual({})

  await otherStack.destroy()
  await stack.destroy()
  test.expect(await stack.survivors()).toEqual([])
  return { failure, foreign }
}

describe.concurrent("someone else's object", () => {
  it('blocks a subnet, which names the port and its device in the words of Neutron', async (test) => {
    const { failure, foreign } = await blockedDelete(test, network(), ({ net }) => ({
      port: resource('Port', { network: net, device_id: 'appliance', device_owner: 'vendor' }),
    }))
    test.expect(failure).toMatchObject({
      path: 'subnet',
      message: test.expect.stringContaining('One or more ports have an IP allocation'),
      requestId: test.expect.stringMatching(/^req-/),
      blockedBy: [
        { type: 'port', id: foreign.port },
        { type: 'device', id: 'appliance' },
      ],
    })
  })

  it('is not deleted along with a network', async (test) => {
    const { failure, foreign } = await blockedDelete(test, { net: resource('Net') }, ({ net }) => ({
      subnet: resource('Subnet', { network: net, cidr: '10.63.0.0/24' }),
    }))
    test.expect(failure.blockedBy).toEqual([{ type: 'subnet', id: foreign.subnet }])
  })

  it('does not lose its automatic IPv6 address', async (test) => {
    const { failure, foreign } = await blockedDelete(test, SLAAC, ({ net }) => ({
      port: resource('Port', { network: net }),
    }))
    test.expect(failure).toMatchObject({ path: 'subnet', blockedBy: [{ type: 'port', id: foreign.port }] })
  })

  it("blocks nothing if it is a distributed router's port, which Neutron removes", async (test) => {
    const stack = await createEngine(test)
    await stack.reach(SLAAC)
    const port = { network_id: stack.id('net'), device_owner: 'network:floatingip_agent_gateway' }
    test.expect(await stack.api.post(['ports'], { port })).toMatchObject({ port: { fixed_ips: [{}] } })
    await stack.destroy()
    test.expect(await stack.survivors()).toEqual([])
  })

  it('does not lose the port that it runs on', async (test) => {
    const own = { ...network(), port: resource('Port', { network: ref('net') }) }
    const { failure, foreign } = await blockedDelete(test, own, ({ port }) => ({ server: server(port!) }))
    test.expect(failure).toMatchObject({ path: 'port', blockedBy: [{ type: 'server', id: foreign.server }] })
  })

  it('blocks a router interface with its floating IP', async (test) => {
    const { failure, foreign } = await blockedDelete(test, routedNetwork(), ({ net }) => ({
      port: resource('Port', { network: net }),
      address: resource('FloatingIP', { floating_network: 'public', port_id: ref('port') }),
    }))
    test.expect(failure.path).toBe('uplink')
    test.expect(failure.blockedBy).toContainEqual({ type: 'floating_ip', id: foreign.address })
  })

  it.for([
    [
      'router',
      resource('Router'),
      (id: string) => ({ uplink: resource('RouterInterface', { router: id, port: ref('port') }) }),
    ],
    [
      'security group',
      resource('SecurityGroup'),
      (id: string) => ({ port: resource('Port', { network: ref('net'), security_groups: [id] }) }),
    ],
  ] as const)('blocks a %s with its port', async ([, used, user], test) => {
    const { failure, foreign } = await blockedDelete(test, { used }, (ids) => ({
      ...network(),
      port: resource('Port', { network: ref('net') }),
      ...user(ids.used!),
    }))
    test.expect(failure.blockedBy).toEqual([{ type: 'port', id: foreign.port }])
  })

  it('blocks a router interface with its route', async (test) => {
    const stack = await createEngine(test)
    await stack.reach(routedNetwork())
    const path = ['routers', stack.id('router')]
    await stack.api.put(path, { router: { routes: [{ destination: '10.9.0.0/24', nexthop: '10.62.0.9' }] } })
    const failure = await stack.failToDestroy()
    test
      .expect(failure)
      .toMatchObject({ path: 'uplink', blockedBy: [{ type: 'route', id: '10.9.0.0/24 via 10.62.0.9' }] })
    await stack.api.put(path, { router: { routes: [] } })
  })

  it('is never taken for an interface or an association of the stack', async (test) => {
    const otherStack = await createEngine(test)
    await otherStack.reach({
      ...routedNetwork(),
      port: resource('Port', { network: ref('net') }),
      address: resource('FloatingIP', { floating_network: 'public', port_id: ref('port') }),
    })
    const { router, subnet, address, port } = otherStack.ids()
    for (const twin of [
      resource('RouterInterface', { router, subnet }),
      resource('FloatingIPAssociation', { floatingip_id: address, port_id: port }),
    ]) {
      const stack = await createEngine(test)
      const { failure } = await stack.reach({ twin }, 'CREATE_FAILED')
      test.expect(failure?.category).toBe('InUse')
      await stack.destroy()
    }
    test.expect(await otherStack.drift()).toEqual({})
  })
})
