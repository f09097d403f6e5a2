import { expect, test } from 'vitest'
import { hasSecret } from '../../../src/hot/value/value.ts'
import { generateSshKey } from '../../../src/resources/nova/key-pair/ssh-key.ts'
import { attr, expectStatus, NOTHING, onCloud, resource } from '../../unit/resources/nova/on-cloud.ts'

test.concurrent('a generated key survives a lost answer, and a rollback gives the same key back', async (context) => {
  const { name, stack, lost, nova, census } = await onCloud(context)
  const registered = async () => (await nova.get(['os-keypairs', name])).keypair.public_key
  const template = (properties: object, more: object = {}) => ({
    resources: { key: resource('Nova::KeyPair', { name, ...properties }), ...more },
    outputs: { public: attr('key', 'public_key'), private: attr('key', 'private_key') },
  })
  lost.add('os-keypairs')
  expectStatus(await stack.apply(template({ save_private_key: true })), 'CREATE_COMPLETE')
  const generated = stack.outputs
  expect(generated).toEqual({ public: await registered(), private: expect.stringContaining('RSA PRIVATE KEY') })
  expect(hasSecret(stack.view.outputs?.get('private') ?? null)).toBe(true)
  expect(await stack.drift()).toEqual([])

  const given = { public_key: (await generateSshKey()).publicKey }
  const failure = { ...resource('Heat::TestResource', { fail: true }), depends_on: 'key' }
  expectStatus(
    await stack.apply(template(given, { failure }), { policy: { rollbackOnFailure: true } }),
    'ROLLBACK_COMPLETE',
  )
  expect(await registered()).toBe(generated.public)

  lost.add('os-keypairs')
  expectStatus(await stack.apply(template(given)), 'UPDATE_COMPLETE')
  expect(stack.outputs).toEqual({ public: given.public_key, private: '' })
  expect(await registered()).toBe(given.public_key)
  await stack.delete()
  expect(await census()).toEqual(NOTHING)
})

test.concurrent("someone else's key pair is neither claimed nor deleted, until it is adopted", async (context) => {
  const { name, stack, nova, census } = await onCloud(context)
  const key = { name, public_key: (await generateSshKey()).publicKey }
  await nova.post(['os-keypairs'], { keypair: key })
  const template = { resources: { key: resource('Nova::KeyPair', key) } }
  expect((await stack.apply(template)).failure?.message).toContain('already exists')
  await stack.delete()
  expect(await census()).toMatchObject({ keys: 1 })

  const { stack: adopter } = await onCloud(context)
  await adopter.apply(template, { policy: { adopt: new Map([['key', name]]) } })
  expect(await adopter.drift()).toEqual([])
  await adopter.delete()
  expect(await census()).toEqual(NOTHING)
})

test.concurrent("server groups of one name are told apart from each other and from someone else's", async (context) => {
  const { name, stack, lost, nova, census } = await onCloud(context)
  const { server_group: foreignGroup } = await nova.post(['os-server-groups'], {
    server_group: { name, policy: 'anti-affinity' },
  })
  const group = resource('Nova::ServerGroup', { name, rules: { max_server_per_host: 2 } })
  lost.add('os-server-groups')
  const outputs = { a: attr('a', 'show') }
  const { readiness } = await stack.apply({ resources: { a: group, b: group, c: group }, outputs })
  expect(readiness).toMatchObject({ reason: 'StateLost', message: expect.stringContaining(foreignGroup.id) })
  expectStatus(await stack.request('start-over'), 'CREATE_COMPLETE')
  expect(new Set([foreignGroup.id, ...Object.values(stack.ids)]).size).toBe(4)
  expect(stack.outputs.a).toMatchObject({ name, policy: 'anti-affinity', rules: { max_server_per_host: 2 } })
  expect(await census()).toMatchObject({ groups: 4 })

  await nova.delete(['os-server-groups', stack.ids.b])
  expect(await stack.drift()).toEqual([{ path: 'b', kind: 'Missing' }])
  lost.add('os-server-groups')
  expectStatus(
    await stack.apply({ resources: { a: resource('Nova::ServerGroup', { policies: ['affinity'] }) } }),
    'UPDATE_COMPLETE',
  )
  expect((await nova.read('os-server-groups', stack.ids.a)).policy).toBe('affinity')
  await stack.delete()
  expect(await nova.delete(['os-server-groups', foreignGroup.id])).toBe(true)
  expect(await census()).toEqual(NOTHING)
})
