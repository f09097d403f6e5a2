import { NO_CONTENT, ok, type Reply } from '../../simulator/service.ts'
import type { Call, ServiceRules } from '../rules.ts'
import type { Fields } from '../store.ts'

const PATH = 'containers'

/** An empty value removes a header, and so does `x-remove-` before its name. */
function setHeaders(fields: Fields, { headers }: Call): Reply {
  for (const [name, value] of Object.entries(headers).filter(([header]) => /^x-(container|account)-/.test(header))) {
    if (value === '') Reflect.deleteProperty(fields, name)
    else fields[name] = value
  }
  for (const name of Object.keys(fields))
    if (headers[name.replace('x-', 'x-remove-')]) Reflect.deleteProperty(fields, name)
  return NO_CONTENT
}

/** An account's metadata outlives the containers that set it, so it is kept out of the census. */
const accounts = new WeakMap<object, Fields>()
const accountOf = ({ store }: Call): Fields => accounts.get(store) ?? accounts.set(store, {}).get(store)!
const containerOf = ({ store, service }: Call, name: string) => store.require(service, PATH, name)

export const swift: ServiceRules = {
  routes: {
    GET: ({ store, service }) => ok(store.list(service, PATH).map(({ id }) => ({ name: id }))),
    HEAD: (call) => ({ status: 204, headers: accountOf(call) }),
    POST: (call) => setHeaders(accountOf(call), call),
    'PUT :'(call, id) {
      const { store, service } = call
      return setHeaders(
        (store.find(service, PATH, id) ?? store.add({ service, path: PATH, id, fields: {} })).fields,
        call,
      )
    },
    'POST :': (call, name) => setHeaders(containerOf(call, name).fields, call),
    'HEAD :': (call, name) => ({ status: 204, headers: containerOf(call, name).fields }),
    'GET :': (call, name) => (containerOf(call, name), ok([])),
    'DELETE :': (call, name) => (call.store.remove(containerOf(call, name)), NO_CONTENT),
  },
}
