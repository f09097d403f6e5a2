import { randomUUID } from 'node:crypto'
import { accepted, ok, refuse, type Reply } from '../../simulator/service.ts'
import { actionIn } from '../common-routes.ts'
import type { Call, ServiceRules } from '../rules.ts'
import type { Fields, StoredObject } from '../store.ts'

const SERVICE = 'database'

function instanceAt({ store }: Call, id: string): Fields {
  return store.require(SERVICE, 'instances', id).fields
}

function guestPath(call: Call, id: string, kind: string): string {
  return `instances/${instanceAt(call, id).id}/${kind}`
}

/** Trove decodes a user's segment of the URL twice. */
function guestItem(call: Call, id: string, kind: string, name: string): StoredObject {
  return call.store.require(SERVICE, guestPath(call, id, kind), decodeURIComponent(name))
}

function addToGuest(call: Call, id: string, kind: string, items: Fields[] = []): Reply {
  const path = guestPath(call, id, kind)
  for (const fields of items) {
    const name = kind === 'users' ? `${fields.name}@${fields.host}` : fields.name
    if (call.store.find(SERVICE, path, name)) refuse(400, `${name} already exists.`)
    call.store.add({ service: SERVICE, path, id: name, fields: structuredClone(fields) })
  }
  return accepted()
}

function guestRoutes(kind: string): ServiceRules['routes'] {
  return {
    [`GET instances/:/${kind}`]: (call, id) =>
      ok({ [kind]: call.store.list(SERVICE, guestPath(call, id, kind)).map(({ fields }) => fields) }),
    [`POST instances/:/${kind}`]: (call, id) => addToGuest(call, id, kind, call.body[kind]),
    [`DELETE instances/:/${kind}/:`]: (call, id, name) => (
      call.store.remove(guestItem(call, id, kind, name)),
      accepted()
    ),
  }
}

function build(call: Call, name: string): Fields {
  const { flavorRef, volume, datastore, databases, users, replica_of: source } = call.body.instance
  const like = source ? instanceAt(call, source) : { flavor: { id: flavorRef }, volume, datastore }
  const fields: Fields = { ...like, id: randomUUID(), name, status: 'BUILD', replica_of: source && { id: source } }
  call.store.add({ service: SERVICE, path: 'instances', id: fields.id, fields })
  addToGuest(call, fields.id, 'databases', databases)
  addToGuest(call, fields.id, 'users', users)
  call.simulation.later(() => (fields.status = 'ACTIVE'))
  return fields
}

function replicasOf({ store }: Call, id: string): Fields[] {
  return store
    .list(SERVICE, 'instances')
    .flatMap(({ id: other, fields }) => (fields.replica_of?.id === id ? [{ id: other }] : []))
}

export const trove: ServiceRules = {
  collections: {
    instances: {
      derived: ({ id }, call) => (replicasOf(call, id).length > 0 ? { replicas: replicasOf(call, id) } : {}),
    },
    clusters: {
      created(fields, { simulation }) {
        const instances = fields.instances.map(() => ({ id: randomUUID(), status: 'BUILD' }))
        simulation.later(() => {
          fields.task = { name: 'NONE' }
          for (const member of instances) member.status = 'ACTIVE'
        })
        return { instances, task: { name: 'BUILDING' } }
      },
    },
  },
  routes: {
    ...guestRoutes('databases'),
    ...guestRoutes('users'),
    'GET flavors': () => ok({ flavors: ['m1.tiny', 'm1.small'].map((name, i) => ({ name, str_id: `${i + 1}` })) }),
    'POST instances'(call) {
      const { name, replica_count: length = 1 } = call.body.instance
      const made = Array.from({ length }, (_, i) => build(call, length > 1 ? `${name}-${i + 1}` : name))
      return ok({ instance: made.at(-1) })
    },
    'DELETE instances/:'(call, id) {
      if (instanceAt(call, id).status === 'BUILD') refuse(422, `Instance ${id} is not ready.`)
      if (replicasOf(call, id).length > 0) refuse(403, 'Detach replicas before deleting replica source.')
      const object = call.store.require(SERVICE, 'instances', id)
      const { fields } = object
      // Trove marks a fault as deleted, which changes its time, a moment before the instance is gone.
      Object.assign(fields, { status: 'SHUTDOWN', fault: fields.fault && { ...fields.fault, created: 'now' } })
      call.simulation.later(() => call.store.remove(object))
      return accepted()
    },
    // A test sets `unconfirmed` to the part of Trove that finds the server in VERIFY_RESIZE.
    'POST instances/:/action'(call, id) {
      const [instance, [, { flavorRef, volume }]] = [instanceAt(call, id), actionIn(call)]
      if (instance.status !== 'ACTIVE')
        refuse(422, 'Instance is not currently available for an action to be performed.')
      if (instance.unconfirmed === 'api')
        refuse(422, 'It is not currently available for an action to be performed (instance status was VERIFY_RESIZE).')
      if (instance.unconfirmed === 'task manager') {
        const message = "Failed to resize. The instance must be in state ['ACTIVE', 'HEALTHY'] not VERIFY_RESIZE."
        call.simulation.later(() => (instance.fault = { message, created: randomUUID() }))
        return accepted()
      }
      if (volume ? volume.size <= instance.volume.size : flavorRef === instance.flavor.id)
        refuse(400, 'It has that size.')
      instance.status = 'RESIZE'
      const resized = volume ? { volume } : { flavor: { id: flavorRef } }
      call.simulation.later(() => Object.assign(instance, resized, { status: 'ACTIVE' }))
      return accepted()
    },
    'PUT instances/:/users'(call, id) {
      for (const { name, host, password } of call.body.users)
        guestItem(call, id, 'users', encodeURIComponent(`${name}@${host}`)).fields.password = password
      return accepted()
    },
    'PUT instances/:/users/:/databases'(call, id, user) {
      const { fields } = guestItem(call, id, 'users', user)
      const names = new Set([...fields.databases, ...call.body.databases].map(({ name }) => name))
      fields.databases = [...names].map((name) => ({ name }))
      return accepted()
    },
    'DELETE instances/:/users/:/databases/:'(call, id, user, database) {
      const { fields } = guestItem(call, id, 'users', user)
      fields.databases = fields.databases.filter(({ name }: Fields) => name !== database)
      return accepted()
    },
  },
}
