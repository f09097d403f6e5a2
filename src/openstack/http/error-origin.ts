import type { JsonObject } from '../../hot/value/plain.ts'
import type { Reply } from './request.ts'
import { encodedObjectIn, isObject, objectIn, parseJson, textIn } from './fields.ts'
import type { ErrorFormat, NotFoundStyle } from './error.ts'

function isFault(value: JsonObject): boolean {
  return typeof value.code === 'number' && typeof value.message === 'string'
}

const FORMATS: Readonly<Record<ErrorFormat, (body: JsonObject) => boolean>> = {
  'named-fault': (body) =>
    Object.entries(body).some(
      ([name, value]) => /^[a-z]+([A-Z][a-z]+)+$|^forbidden$/.test(name) && isFault(objectIn(value)),
    ),
  'neutron-error': (body) => 'NeutronError' in body,
  'titled-error': ({ error }) => isFault(objectIn(error)) && 'title' in objectIn(error),
  'explained-error': (body) => 'explanation' in body && isObject(body.error),
  wsme: (body) => 'faultstring' in body,
  'wrapped-wsme': (body) => 'faultstring' in objectIn(body.error_message),
  'encoded-wsme': (body) => 'faultstring' in encodedObjectIn(body.error_message),
  'typed-error': (body) => 'type' in body && textIn(body.request_id)?.startsWith('req-') === true,
  // Services that send named faults use this one for a path that they do not serve, which says nothing of an object.
  webob: (body) => 'title' in body && /^\d{3} /.test(textIn(body.code) ?? ''),
  pecan: (body) => 'title' in body && typeof body.code === 'number' && textIn(body.description) !== undefined,
  falcon: (body) => Object.keys(body).toSorted().join() === 'description,title',
}

export function requestIdOf({ headers }: Reply): string | undefined {
  const [id] = [headers['x-openstack-request-id'] ?? headers['x-compute-request-id'] ?? headers['x-trans-id']].flat()
  return id
}

function formatsOf({ text }: Reply): string[] {
  const body = parseJson(text)
  return isObject(body) ? Object.entries(FORMATS).flatMap(([format, matches]) => (matches(body) ? [format] : [])) : []
}

/** Whether an error reply comes from any OpenStack service, as opposed to a proxy or some other server. */
export function isFromOpenStack(reply: Reply): boolean {
  return requestIdOf(reply) !== undefined || formatsOf(reply).length > 0
}

/**
 * Whether a 404 really comes from this service and means that the object does not exist. A gateway without a route also
 * answers 404, or passes the request to another service. `answered` differs from `asked` after a redirect.
 */
export function isOwnNotFound(style: NotFoundStyle | undefined, asked: URL, answered: URL, reply: Reply): boolean {
  const formats = formatsOf(reply)
  const inOwnFormat = style?.formats.some((format) => formats.includes(format)) ?? false
  if (answered.pathname !== asked.pathname) {
    return inOwnFormat && answered.pathname.split('/').includes(asked.pathname.split('/').at(-1) ?? '')
  }
  if (formats.length > 0) return inOwnFormat
  const isPage = reply.text.trim() !== '' && parseJson(reply.text) === undefined
  return requestIdOf(reply) !== undefined && !(isPage && style?.alwaysJson)
}
