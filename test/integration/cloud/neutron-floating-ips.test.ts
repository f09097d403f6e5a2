import { describe, it } from 'vitest'
import { BROKEN, createEngine, ref, resource, routedNetwork } from '../../unit/resources/neutron/stack.ts'

const floatingIp = (more = {}) => resource('FloatingIP', { floating_network: 'public', ...more })
const portAt = (ip_address: string) => resource('Port', { network: ref('net'), fixed_ips: [{ ip_address }] })
const [FIRST, SECOND] = ['10.62.0.50', '10.62.0.51']

const POINTED = {
  ip: { ip: floatingIp({ port_id: ref('port') }) },
  association: {
    ip: floatingIp(),
    association: resource('FloatingIPAssociation', { floatingip_id: ref('ip'), port_id: ref('port') }),
  },
}

describe.concurrent.for(Object.entries(POINTED))('a floating IP that the %s points at a port', ([holder, pointed]) => {
  const at = (address: string) => ({ ...routedNetwork(), port: portAt(address), ...pointed })

  it('follows the port to a new address, and back on rollback', async (test) => {
    const stack = await createEngine(test, { policy: { rollbackOnFailure: true } })
    await stack.reach(at(FIRST))
    await stack.reach({ ...at(SECOND), broken: { ...BROKEN, depends_on: 'port' } }, 'ROLLBACK_COMPLETE')
    test.expect(await stack.live('ip')).toMatchObject({ fixed_ip_address: FIRST })
    await stack.reach(at(SECOND))
    test.expect(await stack.live('ip')).toMatchObject({ port_id: stack.id('port'), fixed_ip_address: SECOND })
    test.expect(await stack.drift()).toEqual({})
  })

  it('has drifted once someone else moves the port, and is corrected', async (test) => {
    const stack = await createEngine(test)
    await stack.reach({ ...at(FIRST), port: resource('Port', { network: ref('net') }) })
    const move = stack.api.put(['ports', stack.id('port')], { port: { fixed_ips: [{ ip_address: SECOND }] } })
    await move.catch((error: Error) => {
      test.skip(error.message.includes('associated to a floating ip'), 'since 2023.2, nobody can move such a port')
      throw error
    })
    test.expect(await stack.drift()).toEqual({ [holder]: ['port_id'] })
    await stack.correctDrift()
    test.expect(await stack.live('ip')).toMatchObject({ fixed_ip_address: SECOND })
  })
})

it('a floating IP fails the update that takes away the address that it names', async (test) => {
  const stack = await createEngine(test)
  const ip = floatingIp({ port_id: ref('port'), fixed_ip_address: FIRST })
  await stack.reach({ ...routedNetwork(), port: portAt(FIRST), ip })
  const { failure } = await stack.reach({ ...routedNetwork(), port: portAt(SECOND), ip }, 'UPDATE_FAILED')
  test.expect(failure).toMatchObject({ path: 'ip', message: test.expect.stringContaining(FIRST) })
})

it('a port forward follows its port to a new address, and back on rollback', async (test) => {
  const stack = await createEngine(test, { policy: { rollbackOnFailure: true } })
  test.skip(!(await stack.api.supports('floating-ip-port-forwarding')), 'this cloud has no port forwarding')
  const at = (address: string) => ({
    ...routedNetwork(),
    port: portAt(address),
    ip: floatingIp(),
    forward: resource('FloatingIPPortForward', {
      floating_ip: ref('ip'),
      protocol: 'tcp',
      external_port: 22,
      internal_port: ref('port'),
      internal_ip_address: address,
    }),
  })
  const forwards = () => stack.api.list(['floatingips', stack.id('ip'), 'port_forwardings'], 'port_forwardings')
  await stack.reach(at(FIRST))
  const { forward, ...rest } = at(SECOND)
  const broken = { ...BROKEN, depends_on: 'port' }
  await stack.reach({ ...rest, broken, forward: { ...forward, depends_on: 'broken' } }, 'ROLLBACK_COMPLETE')
  test.expect(await forwards()).toMatchObject([{ id: stack.id('forward'), internal_ip_address: FIRST }])
  await stack.reach(at(SECOND))
  test.expect(await forwards()).toMatchObject([{ id: stack.id('forward'), internal_ip_address: SECOND }])
})
