import { expect, test } from 'vitest'
import { anotherUser } from '../../unit/resources/nova/another-user.ts'
import { attr, bareServer, expectStatus, NOTHING, onCloud, ref, resource } from '../../unit/resources/nova/on-cloud.ts'
import { testCloud } from '../../../testbed/cloud/cloud.ts'
import type { Harness } from '../../../testbed/engine/engine.ts'

const keyStack = (name: string, more: object = {}) => ({
  resources: { key: resource('Nova::KeyPair', { name }), ...more },
  outputs: { public: attr('key', 'public_key') },
})

/** As the state of a release that recorded no owner. */
async function dropOwner(stack: Harness<any>) {
  await stack.stop()
  const stored = stack.store.documents.get('path/key')!
  const older = stored.replace('"owner"', '"unused"')
  expect(older).not.toBe(stored)
  stack.store.documents.set('path/key', older)
  await stack.restart()
}

test.concurrent("another user's delete fails and names the key pair's owner, whose own delete removes it", async (context) => {
  const [{ access }, { access: own, cloud }] = await Promise.all([anotherUser(context, 'member'), testCloud()])
  const { name, stack, census } = await onCloud(context)
  expectStatus(await stack.apply(keyStack(name)), 'CREATE_COMPLETE')
  const { outputs } = stack
  stack.set({ cloud: access })
  expect(await stack.drift()).toEqual([{ path: 'key', kind: 'Changed', properties: ['user'] }])
  expectStatus(await stack.apply(keyStack(name, { more: resource('Heat::None') })), 'UPDATE_COMPLETE')
  expect(stack.outputs).toEqual(outputs)

  const { failure, stackStatus } = await stack.delete()
  expect(stackStatus).toBe('DELETE_FAILED')
  expect(failure?.message).toContain(`belongs to user ${cloud.userId}`)
  expect(failure?.hint).toMatch(/credentials of that user.*force-delete/)
  expect(await census()).toMatchObject({ keys: 1 })
  stack.set({ cloud: own })
  await stack.until(({ released }) => released)
  expect(await census()).toEqual(NOTHING)
})

test.concurrent("an administrator's credentials check and delete the key pair of the user who made it", async (context) => {
  const { access } = await anotherUser(context, 'admin')
  const { name, stack, census } = await onCloud(context)
  expectStatus(await stack.apply(keyStack(name)), 'CREATE_COMPLETE')
  stack.set({ cloud: access })
  expect(await stack.drift()).toEqual([])
  expect((await stack.delete()).released).toBe(true)
  expect(await census()).toEqual(NOTHING)
})

test.concurrent.for([
  ['a drift check', {}, (stack: Harness<any>) => stack.drift()],
  ['a server that uses it', { server: bareServer({ key_name: ref('key') }) }, () => undefined],
] as const)('where state names no owner, %s tells who it is', async ([, more, meanwhile], context) => {
  const { access } = await anotherUser(context, 'admin')
  const { name, stack, census } = await onCloud(context)
  expectStatus(await stack.apply(keyStack(name, more)), 'CREATE_COMPLETE')
  await dropOwner(stack)
  await meanwhile(stack)
  stack.set({ cloud: access })
  expect((await stack.delete()).released).toBe(true)
  expect(await census()).toEqual(NOTHING)
})

test.concurrent('a key pair whose owner nothing tells is not taken for gone, and force-delete lists it', async (context) => {
  const { access } = await anotherUser(context, 'member')
  const { name, stack, nova } = await onCloud(context)
  expectStatus(await stack.apply(keyStack(name)), 'CREATE_COMPLETE')
  await dropOwner(stack)
  stack.set({ cloud: access })
  expect((await stack.delete()).failure?.message).toContain('another user may still have it')
  await stack.ask('force-delete')
  const { stackStatusReason } = await stack.until(({ released }) => released)
  expect(stackStatusReason).toContain(name)
  expect(await nova.delete(['os-keypairs', name])).toBe(true)
})

test.concurrent('a key pair that its owner has deleted by hand does not hold up the delete', async (context) => {
  const { name, stack, nova } = await onCloud(context)
  expectStatus(await stack.apply(keyStack(name)), 'CREATE_COMPLETE')
  await nova.delete(['os-keypairs', name])
  expect(await stack.drift()).toEqual([{ path: 'key', kind: 'Missing' }])
  expect((await stack.delete()).released).toBe(true)
})
