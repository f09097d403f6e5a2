import type { Json, JsonObject } from '../../hot/value/plain.ts'
import { unlessMissing } from '../../openstack/http/error.ts'
import type { Method } from '../../openstack/http/request.ts'
import type { Caller } from '../../openstack/http/http.ts'
import type { ServiceRequest } from '../../openstack/client/service-client.ts'
import { rethrowCategorized } from './classify-error.ts'
import type { Api, RawReply, RequestOptions, Service, UrlPath } from './cloud.ts'
import type { Project } from './project.ts'

function toRequest(path: UrlPath, { idempotent, once, ...options }: RequestOptions = {}, body?: Json): ServiceRequest {
  return { ...options, path, body, repeatable: once ? false : idempotent || undefined }
}

export function createApi(project: Project, service: Service, caller: Caller): Api {
  const { client, batches, poller, lists } = project.service(service)
  const get = (call: ServiceRequest): Promise<JsonObject> => client.request('GET', call, caller)
  const change = (method: Method, call: ServiceRequest): Promise<JsonObject> =>
    client.request(method, call, caller).finally(() => project.writes.record(service, call.path))
  const raw = async (method: Method, call: ServiceRequest): Promise<RawReply> => {
    const { headers, text } = await client.send(method, { ...call, raw: true }, caller)
    return { headers: Object.fromEntries(Object.entries(headers).map(([name, value]) => [name, String(value)])), text }
  }
  return {
    get: (path, options) => get(toRequest(path, options)).catch(rethrowCategorized),
    find: (path, options) => unlessMissing(get(toRequest(path, options))).catch(rethrowCategorized),
    list: (path, key, { shared, ...options } = {}) =>
      (shared ? lists : client).list(key, toRequest(path, options), caller).catch(rethrowCategorized),
    read: (collection, id, options) => batches.read(collection, id, caller, options).catch(rethrowCategorized),
    isListed: (collection, filter, id) => poller.includes(collection, filter, id, caller).catch(rethrowCategorized),
    post: (path, body, options) => change('POST', toRequest(path, options, body)).catch(rethrowCategorized),
    put: (path, body, options) => change('PUT', toRequest(path, options, body)).catch(rethrowCategorized),
    patch: (path, body, options) => change('PATCH', toRequest(path, options, body)).catch(rethrowCategorized),
    head: (path, options) =>
      unlessMissing(raw('HEAD', toRequest(path, options))).then((reply) => reply?.headers, rethrowCategorized),
    raw: (method, path, options) => raw(method, toRequest(path, options)).catch(rethrowCategorized),
    url: (path) => client.url(path, caller).catch(rethrowCategorized),
    delete: (path, options) =>
      unlessMissing(change('DELETE', toRequest(path, options))).then(Boolean, rethrowCategorized),
    lastWriteMillis: () => Promise.resolve(client.writeSpacing.writeMillis),
    supports: (feature) => client.supports(feature, caller).catch(rethrowCategorized),
  }
}
