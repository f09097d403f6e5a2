import type { JsonObject } from '../../hot/value/plain.ts'
import type { Reply } from './request.ts'
import { isObject, objectIn, parseJson, textIn } from './fields.ts'

interface Format {
  /** The titles of the services that report a missing object in it. */
  readonly services: readonly string[]
  matches(body: JsonObject): boolean
}

function isFault(value: JsonObject): boolean {
  return typeof value.code === 'number' && typeof value.message === 'string'
}

const FORMATS: readonly Format[] = [
  {
    services: ['Nova', 'Cinder', 'Manila'],
    matches: (body) =>
      Object.entries(body).some(
        ([name, value]) => /^[a-z]+([A-Z][a-z]+)+$|^forbidden$/.test(name) && isFault(objectIn(value)),
      ),
  },
  { services: ['Neutron'], matches: (body) => 'NeutronError' in body },
  { services: ['Keystone'], matches: ({ error }) => isFault(objectIn(error)) && 'title' in objectIn(error) },
  { services: ['Heat'], matches: (body) => 'explanation' in body && isObject(body.error) },
  { services: ['Octavia'], matches: (body) => 'faultstring' in body },
  { services: ['Aodh'], matches: (body) => 'faultstring' in objectIn(body.error_message) },
  {
    services: ['Designate'],
    matches: (body) => 'type' in body && textIn(body.request_id)?.startsWith('req-') === true,
  },
  // WebOb's. Nova, Cinder and Manila use it for a path that they do not serve, which says nothing of an object.
  { services: ['Glance'], matches: (body) => 'title' in body && /^\d{3} /.test(textIn(body.code) ?? '') },
  // Pecan's. Octavia uses it for a missing parent.
  {
    services: ['Barbican', 'Octavia', 'Aodh'],
    matches: (body) => 'title' in body && typeof body.code === 'number' && textIn(body.description) !== undefined,
  },
]

/** These never report a missing object as a page. */
const ALWAYS_JSON = new Set(['Nova', 'Cinder', 'Manila', 'Neutron'])

export function requestIdOf({ headers }: Reply): string | undefined {
  const [id] = [headers['x-openstack-request-id'] ?? headers['x-compute-request-id'] ?? headers['x-trans-id']].flat()
  return id
}

function formatsOf({ text }: Reply): Format[] {
  const body = parseJson(text)
  return isObject(body) ? FORMATS.filter((format) => format.matches(body)) : []
}

/** Whether an error reply comes from any OpenStack service, as opposed to a proxy or some other server. */
export function isFromOpenStack(reply: Reply): boolean {
  return requestIdOf(reply) !== undefined || formatsOf(reply).length > 0
}

/**
 * Whether a 404 is this service's own word that what was asked for does not exist. A gateway without a route says 404
 * too, or passes the request to another service. `answered` differs from `asked` after a redirect.
 */
export function isOwnNotFound(title: string, asked: URL, answered: URL, reply: Reply): boolean {
  const formats = formatsOf(reply)
  const inOwnFormat = formats.some(({ services }) => services.includes(title))
  if (answered.pathname !== asked.pathname) {
    return inOwnFormat && answered.pathname.split('/').includes(asked.pathname.split('/').at(-1) ?? '')
  }
  if (formats.length > 0) return inOwnFormat
  const isPage = reply.text.trim() !== '' && parseJson(reply.text) === undefined
  return requestIdOf(reply) !== undefined && !(isPage && ALWAYS_JSON.has(title))
}
