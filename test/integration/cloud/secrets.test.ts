import { randomBytes } from 'node:crypto'
import { expect, onTestFinished, test } from 'vitest'
import { render } from '../../../src/controller/status/render.ts'
import { input, param } from '../../unit/engine/masking/audience.ts'
import { attr, heat, ref } from '../../unit/signals/guest.ts'
import { api, testCloud } from '../../../testbed/cloud/cloud.ts'
import { Harness } from '../../../testbed/engine/engine.ts'

test('names that come from secrets stay out of what the cloud says of other things', { timeout: 300_000 }, async () => {
  const { access, cloud } = await testCloud()
  const stack = new Harness({ cloud: access })
  onTestFinished(async () => {
    await stack.delete()
    await stack.stop()
  }, 120_000)
  const word = `Net${randomBytes(4).toString('hex')}`
  const template = {
    resources: {
      random: heat('RandomString'),
      key: { type: 'OS::Nova::KeyPair', properties: { name: ref('random') } },
      net: { type: 'OS::Neutron::Net', properties: { name: param('name') } },
      subnet: { type: 'OS::Neutron::Subnet', properties: { network: ref('net'), cidr: '10.9.0.0/24' } },
      server: {
        type: 'OS::Nova::Server',
        properties: { image: 'cirros', flavor: 'm1.tiny', networks: [{ subnet: ref('subnet') }] },
      },
    },
    outputs: {
      random: attr('random', 'value'),
      key: attr('key', 'public_key'),
      networks: attr('server', 'networks'),
      address: attr('server', 'first_address'),
    },
  }
  const secrets = { name: `é ${word}` }
  expect((await stack.apply(input(template, { secrets }))).readiness.reason).toBe('Succeeded')
  const { random, networks } = stack.outputs
  expect(networks).toHaveProperty([secrets.name])

  await api(cloud, 'compute').delete(['os-keypairs', random])
  const status = render(await stack.apply(input({ ...template, description: 'again' }, { secrets })))
  expect(status.outputErrors?.key).toContain('key (******) could not be found')
  expect(status.outputs).toMatchObject({ networks: '******', address: expect.stringMatching(/^10\.9\.0\./) })
  expect(stack.ids).toMatchObject({ key: '******', net: expect.stringMatching(/^[\da-f-]{36}$/) })
  expect(JSON.stringify(status)).not.toMatch(new RegExp(`${random}|${word}`))
})
