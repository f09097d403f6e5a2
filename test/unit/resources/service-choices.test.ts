import { expect, test } from 'vitest'
import { echo } from '../../lab/catalogue/rows/mistral.ts'
import { ref, resource } from '../../lab/catalogue/shorthand.ts'
import { sharedProject } from './shared-project.ts'

const RESOURCES = {
  net: resource('Neutron::Net'),
  group: resource('Neutron::SecurityGroup'),
  queue: resource('Zaqar::Queue'),
  url: resource('Zaqar::SignedQueueURL', { queue: ref('queue') }),
  flow: echo(),
  thing: resource('Mistral::ExternalResource', { actions: { CREATE: { workflow: ref('flow') } } }),
  trigger: resource('Mistral::CronTrigger', { workflow: { name: ref('flow') }, pattern: '0 0 1 1 *', count: 1 }),
}

/** The stack's reason once its credentials lead to a place that lacks these collections' objects. */
async function reasonWithout(collections: readonly string[], identity: object) {
  const { simulator, access, open } = sharedProject()
  const stack = open()
  expect((await stack.apply({ resources: RESOURCES })).readiness.reason).toBe('Succeeded')
  for (const path of collections) {
    for (const object of ['messaging', 'workflow'].flatMap((service) => simulator.store.list(service, path)))
      simulator.store.remove(object)
  }
  simulator.hooks.add(({ service, path }) =>
    service === 'network' && collections.includes(path.split('/')[0]!) ? { answer: 404 } : undefined,
  )
  const connect = async (signal: AbortSignal) => {
    const connection = await access.connect(signal)
    return { ...connection, identity: { ...connection.identity, ...identity } }
  }
  stack.set({ cloud: { credentials: 'changed', connect } })
  return (await stack.apply({ description: 'Changed', resources: RESOURCES })).readiness.reason
}

test.for<[object, string[], string]>([
  [{ network: 'region two' }, ['networks'], 'Succeeded'],
  [{ network: 'region two' }, ['queues'], 'Succeeded'],
  [{ network: 'region two' }, ['networks', 'security-groups'], 'CloudChanged'],
  [{ messaging: 'region two' }, ['queues'], 'CloudChanged'],
  [{ network: 'name a, b', workflow: 'region two' }, ['workflows', 'cron_triggers'], 'CloudChanged'],
])('with the new choice %j and none of its %j there, a stack is %s', async ([serviceChoices, gone, reason]) => {
  expect(await reasonWithout(gone, { serviceChoices })).toBe(reason)
})

test('at another Keystone, types that read as present anywhere do not show that the objects are there', async () => {
  const gone = ['networks', 'security-groups', 'queues', 'workflows', 'cron_triggers']
  expect(await reasonWithout(gone, { authURL: 'https://clone.example' })).toBe('CloudChanged')
})
