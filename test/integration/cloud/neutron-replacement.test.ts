import { describe, it } from 'vitest'
import {
  BROKEN,
  network,
  createEngine,
  ref,
  resource,
  routedNetwork,
  server,
} from '../../unit/resources/neutron/stack.ts'

const pinnedPort = (more = {}) =>
  resource('Port', { network: ref('net'), fixed_ips: [{ subnet: ref('subnet'), ip_address: '10.62.0.10' }], ...more })
const address = (more = {}) => resource('FloatingIP', { floating_network: 'public', ...more })
const association = (floatingIp: string, port = 'port') =>
  resource('FloatingIPAssociation', { floatingip_id: ref(floatingIp), port_id: ref(port) })

describe.concurrent('replacing Neutron objects', () => {
  it("hands a port's address, server and floating IP to its successor, and back on rollback", async (test) => {
    const { expect } = test
    const stack = await createEngine(test, { policy: { rollbackOnFailure: true } })
    const first = {
      ...routedNetwork(),
      port: pinnedPort(),
      address: address({ port_id: ref('port') }),
      server: server(ref('port')),
    }
    const second = { ...first, port: pinnedPort({ mac_address: 'fa:16:3e:62:00:01' }) }
    const expectConnected = async () => {
      expect(await stack.live('port')).toMatchObject({
        device_id: stack.id('server'),
        fixed_ips: [{ ip_address: '10.62.0.10' }],
      })
      expect(await stack.live('address')).toMatchObject({ port_id: stack.id('port'), fixed_ip_address: '10.62.0.10' })
    }
    await stack.reach(first)
    const ids = stack.ids()

    await stack.reach({ ...second, broken: { ...BROKEN, depends_on: ['server', 'address'] } }, 'ROLLBACK_COMPLETE')
    expect(stack.ids()).toEqual(ids)
    await expectConnected()

    await stack.reach(second)
    expect(stack.ids()).toEqual({ ...ids, port: expect.not.stringContaining(ids.port!) })
    await expectConnected()

    await stack.markUnhealthy('port')
    await expectConnected()
    await stack.destroy()
    expect(await stack.survivors()).toEqual([])
  })

  it.for(['router', 'uplink', 'net'])('keeps floating IPs pointed when the %s is replaced', async (path, test) => {
    const stack = await createEngine(test)
    await stack.reach({
      ...routedNetwork(),
      port: pinnedPort(),
      other: resource('Port', { network: ref('net') }),
      address: address({ port_id: ref('port') }),
      spare: address(),
      association: association('spare', 'other'),
    })
    const ids = stack.ids()
    await stack.markUnhealthy(path)
    const router_id = stack.id('router')
    test.expect(await stack.live('address')).toMatchObject({ id: ids.address, port_id: stack.id('port'), router_id })
    test.expect(await stack.live('spare')).toMatchObject({ id: ids.spare, port_id: stack.id('other'), router_id })
    await stack.destroy()
    test.expect(await stack.survivors()).toEqual([])
  })

  it('keeps a port reachable as its floating IP and association change hands', async (test) => {
    const { expect } = test
    const stack = await createEngine(test, { policy: { rollbackOnFailure: true } })
    const base = { ...routedNetwork(), port: pinnedPort(), one: address(), two: address() }
    const targets = async () => (await Promise.all(['one', 'two'].map(stack.live))).map((each) => each.port_id)
    await stack.reach({ ...base, link: association('one') })
    const port = stack.id('port')

    await stack.reach(
      { ...base, renamed: association('one'), broken: { ...BROKEN, depends_on: 'renamed' } },
      'ROLLBACK_COMPLETE',
    )
    expect(await targets()).toEqual([port, null])
    await stack.reach({ ...base, renamed: association('one') })
    expect(await targets()).toEqual([port, null])
    await stack.reach({ ...base, renamed: association('two') })
    expect(await targets()).toEqual([null, port])
    await stack.reach({ ...base, one: address({ port_id: ref('port') }) })
    expect(await targets()).toEqual([port, null])
    await stack.markUnhealthy('one')
    expect(await targets()).toEqual([port, null])
    await stack.reach(base)
    expect(await targets()).toEqual([null, null])
  })

  it('widens a subnet that a router is on', async (test) => {
    const stack = await createEngine(test)
    await stack.reach(routedNetwork())
    await stack.reach({ ...routedNetwork(), ...network('10.62.0.0/23') })
    test.expect((await stack.live('subnet')).cidr).toBe('10.62.0.0/23')
    test.expect(await stack.drift()).toEqual({})
  })

  it('never loses the port of a router interface', async (test) => {
    const stack = await createEngine(test)
    const uplink = resource('RouterInterface', { router: ref('router'), port: ref('port') })
    const base = { ...network(), router: resource('Router'), port: pinnedPort() }
    await stack.reach({ ...base, uplink })
    test.expect(await stack.drift()).toEqual({})
    const { failure } = await stack.reach({ ...base, renamed: uplink }, 'UPDATE_FAILED')
    test.expect(failure?.message).toContain('would delete port')
    test.expect((await stack.live('port')).device_id).toBe(stack.id('router'))
    await stack.destroy()
    test.expect(await stack.survivors()).toEqual([])
  })
})
