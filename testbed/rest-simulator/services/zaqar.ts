import { randomUUID } from 'node:crypto'
import { NO_CONTENT, ok, refuse } from '../../simulator/service.ts'
import type { Call, ServiceRules } from '../rules.ts'
import type { Fields } from '../store.ts'

const subscriptions = (queue: string): string => `queues/${queue}/subscriptions`
const subscription = ({ store, service }: Call, queue: string, id: string) =>
  store.require(service, subscriptions(queue), id)

/** Whatever first uses a queue makes it. */
function ensureQueue({ store, service }: Call, id: string, fields: Fields = {}): void {
  if (!store.find(service, 'queues', id)) store.add({ service, path: 'queues', id, fields })
}

export const zaqar: ServiceRules = {
  routes: {
    'GET queues': ({ store, service }) =>
      ok({ queues: store.list(service, 'queues').map(({ id, fields }) => ({ name: id, metadata: fields })) }),
    'GET queues/:': ({ store, service }, name) =>
      ok({ _default_message_ttl: 3600, ...store.find(service, 'queues', name)?.fields }),
    'PUT queues/:': (call, name) => (ensureQueue(call, name, call.body), NO_CONTENT),
    'PATCH queues/:'({ store, service, body }, name) {
      const { fields } = store.require(service, 'queues', name)
      for (const { op, path, value } of body as Fields[]) {
        const key = String(path).split('/')[2]!.replaceAll('~1', '/').replaceAll('~0', '~')
        if (op === 'add') fields[key] = value
        else if (key in fields || key.startsWith('_')) Reflect.deleteProperty(fields, key)
        else refuse(409, `There is no key ${key}.`)
      }
      return ok(fields)
    },
    'DELETE queues/:'({ store, service }, name) {
      const queue = store.find(service, 'queues', name)
      if (queue) store.remove(queue)
      return NO_CONTENT
    },
    'POST queues/:/share': ({ body, who }) => ok({ ...body, signature: randomUUID(), project: who.projectId }),

    'GET queues/:/subscriptions': ({ store, service }, queue) =>
      ok({ subscriptions: store.list(service, subscriptions(queue)).map(({ fields }) => fields) }),
    'POST queues/:/subscriptions'(call, queue) {
      const { store, service, body } = call
      ensureQueue(call, queue)
      const [path, id] = [subscriptions(queue), randomUUID()]
      const same = store.list(service, path).find(({ fields }) => fields.subscriber === body.subscriber)
      return ok({
        subscription_id: (same ?? store.add({ service, path, id, fields: { ...body, id, source: queue } })).id,
      })
    },
    'GET queues/:/subscriptions/:': (call, queue, id) => ok(subscription(call, queue, id).fields),
    'PATCH queues/:/subscriptions/:': (call, queue, id) => (
      Object.assign(subscription(call, queue, id).fields, call.body),
      NO_CONTENT
    ),
    'DELETE queues/:/subscriptions/:': (call, queue, id) => (
      call.store.remove(subscription(call, queue, id)),
      NO_CONTENT
    ),
  },
}
