import { catalogue } from '../../src/resources/catalogue.ts'
import { fieldOf } from '../../src/resources/rest/request-body.ts'
import { accepted, NO_CONTENT, ok, refuse, type Reply } from '../simulator/service.ts'
import type { Call, Routes } from './rules.ts'
import type { Fields } from './store.ts'

const DEFAULT_LIMIT = 10

/** A project's quota is in the census for as long as one of its limits is not the default. */
export function quotaRoutes(type: string, path: string, item: string, defaultsAt: string): Routes {
  const fields = Object.entries(catalogue.types.get(type)!.properties).flatMap(
    ([name, { spec }]) => fieldOf(name, spec) ?? [],
  )
  const defaults = Object.fromEntries(fields.map((field) => [field, DEFAULT_LIMIT]))
  const limits = ({ store, service }: Call, project: string): Fields =>
    store.find(service, path, project)?.fields ?? defaults
  const set = ({ store, service }: Call, id: string, wanted: Fields): Reply => {
    const old = store.find(service, path, id)
    if (old) store.remove(old)
    if (fields.some((field) => wanted[field] !== DEFAULT_LIMIT)) store.add({ service, path, id, fields: wanted })
    return ok({ [item]: wanted })
  }
  return {
    [`GET ${path}/:/${defaultsAt}`]: () => ok({ [item]: defaults }),
    [`GET ${path}/:`]: (call, project) => ok({ [item]: limits(call, project) }),
    [`PUT ${path}/:`]: (call, project) => set(call, project, { ...limits(call, project), ...call.body[item] }),
    [`DELETE ${path}/:`]: (call, project) => set(call, project, defaults),
  }
}

/** A map in an object's `field`, whose keys are set and removed at a URL of its own. */
export function mapRoutes(collection: string, segment: string, field: string): Routes {
  const mapOf = ({ store, service }: Call, id: string): Fields =>
    (store.require(service, collection, id).fields[field] ??= {})
  const path = `${collection}/:/${segment}`
  return {
    [`GET ${path}`]: (call, id) => ok({ [field]: mapOf(call, id) }),
    [`POST ${path}`]: (call, id) => ok({ [field]: Object.assign(mapOf(call, id), call.body[field]) }),
    [`DELETE ${path}/:`](call, id, key) {
      if (!(key in mapOf(call, id))) refuse(404, `There is no key ${key}.`)
      Reflect.deleteProperty(mapOf(call, id), key)
      return NO_CONTENT
    },
  }
}

/** Adds or removes a link, and refuses a repeat as the services do. */
export function changeLink({ store }: Call, adding: boolean, kind: string, ...ids: string[]): Reply {
  if (adding ? store.link(kind, ...ids) : store.unlink(kind, ...ids)) return accepted()
  return adding ? refuse(409, `The ${kind} already exists.`) : refuse(404, `The ${kind} could not be found.`)
}

/** The name and the argument of the one action in a request's body. */
export function actionIn({ body }: Call): [name: string, argument: Fields] {
  return Object.entries(body)[0] ?? refuse(400, 'The body names no action.')
}
