import { STATUS_CODES } from 'node:http'
import type { Json, JsonObject } from '../../hot/value/plain.ts'
import { MASK } from '../../hot/value/value.ts'
import { isFromOpenStack, isOwnNotFound, requestIdOf } from './error-origin.ts'
import { OpenStackError } from './error.ts'
import type { PreparedRequest, Headers, Reply } from './request.ts'
import { encodedObjectIn, isObject, objectIn, objectsIn, parseJson, textIn } from './fields.ts'

const LONGEST_MESSAGE = 1000
const LONGEST_PAGE = 20_000
const SENSITIVE = /^(user_data|password|passphrase|adminPass|admin_pass|secret|private_key|psk|payload|contents|token)$/
/** A shorter secret cannot be told from the words of a message, and cutting it out would spell it. */
const SHORTEST_SECRET = 4

export function header(headers: Headers, name: string): string | undefined {
  const value = headers[name]
  return Array.isArray(value) ? value[0] : value
}

/** Retry-After is a number of seconds or a date. */
function retryAfter({ headers }: Reply): number | undefined {
  const text = header(headers, 'retry-after')?.trim() ?? ''
  const millis = /^\d+(\.\d+)?$/.test(text) ? Number(text) * 1000 : Date.parse(text) - Date.now()
  return Number.isNaN(millis) ? undefined : Math.max(0, millis)
}

function secretsIn(data: unknown, sensitive: boolean): string[] {
  if (typeof data === 'string') return sensitive ? [data] : []
  if (typeof data !== 'object' || data === null) return []
  return Object.entries(data).flatMap(([key, item]) =>
    secretsIn(item, SENSITIVE.test(key) || (sensitive && key === 'id' && Object.keys(data).length === 1)),
  )
}

/** Nova's validation errors quote the value at fault, or the whole request, sometimes cut short. */
function redact(message: string, request: PreparedRequest): string {
  const { 'x-auth-token': token = '' } = request.headers
  const secrets = [...secretsIn(parseJson(request.body ?? ''), false), token, ...(request.secrets ?? [])].filter(
    (secret) => secret.length >= SHORTEST_SECRET,
  )
  return secrets
    .reduce((text, secret) => text.replaceAll(secret, MASK), message)
    .slice(0, LONGEST_PAGE)
    .replaceAll(/[A-Za-z0-9+/=]{24,}/g, (run) => (secrets.some((secret) => secret.includes(run)) ? MASK : run))
}

function messageOf(fault: JsonObject): string | undefined {
  return ['message', 'faultstring', 'detail', 'description', 'error_message']
    .map((key) => textIn(fault[key]))
    .find(Boolean)
}

/** Designate says which fields are invalid in a list of its own, with no message beside it. */
function fieldErrors(body: JsonObject): string[] {
  return objectsIn(objectIn(body.errors).errors).map(
    (error) => `${[error.path ?? []].flat().map(String).join('.')}: ${messageOf(error)}`,
  )
}

/** The message is at the top (Glance), under `errors` (Placement), or under one key that names the error. */
function faultIn(body: JsonObject): { message?: string; code?: string } {
  // Ceph's gateway has S3's names for these.
  const code = textIn(body.Code)
  if (code) return { message: textIn(body.Message) ?? code, code }
  const encoded = messageOf(encodedObjectIn(body.error_message))
  if (encoded) return { message: encoded }
  const [name, inner]: [string?, Json?] = Object.entries(body)[0] ?? []
  const message = [messageOf(body) ?? [], fieldErrors(body)].flat().join('; ')
  if (message) return { message, code: textIn(body.type) }
  const fault = objectsIn(inner)[0] ?? objectIn(inner)
  return { message: messageOf(fault) ?? textIn(inner), code: textIn(fault.type) ?? name }
}

function withoutMarkup(text: string): string {
  return text.replaceAll(/<(head|style|script)\b.*?<\/\1>/gis, ' ').replaceAll(/<[^<>]*>/g, ' ')
}

/** The error for a reply that is not a success, in the service's own words. `asked` is the URL before any redirect. */
export function errorFrom(request: PreparedRequest, reply: Reply, asked: URL): OpenStackError {
  const { status } = reply
  // A tenant chooses the address, and must not read what some other server there says.
  const text = isFromOpenStack(reply) ? reply.text : ''
  const body = parseJson(text)
  const fault = isObject(body) ? faultIn(body) : undefined
  const said = fault ? redact(fault.message ?? '', request) : withoutMarkup(redact(text, request))
  const words = said.replaceAll(/(\s|<br ?\/>)+/g, ' ').trim()
  const short = words.length > LONGEST_MESSAGE ? `${words.slice(0, LONGEST_MESSAGE)}...` : words
  const requestId = requestIdOf(reply)
  // 501 is a refusal: Octavia sends it for what a provider does not support, and undoes the request.
  const uncertain = request.mutates && status >= 500 && status !== 501
  const facts = { requestId, retryAfterMillis: retryAfter(reply), uncertain }
  const where = `${request.method} ${request.url.origin}${request.url.pathname}`
  if (status === 404 && !isOwnNotFound(request.notFound, asked, request.url, reply)) {
    return new OpenStackError('malformed', `A 404 for ${where} did not come from ${request.title}`, {
      ...facts,
      unrouted: true,
    })
  }
  const message =
    fault && short
      ? `${request.title}: ${short} (HTTP ${status})`
      : `${request.title} answered ${where} with HTTP ${status}: ${short || STATUS_CODES[status]}`
  return new OpenStackError('status', message, {
    ...facts,
    status,
    code: fault?.code,
    answered: isFromOpenStack(reply),
  })
}

/** The body of a successful reply. */
export function bodyOf(request: PreparedRequest, reply: Reply): JsonObject {
  const body = parseJson(reply.text)
  if (isObject(body)) return body
  // Aodh's and Swift's lists are bare arrays.
  if (Array.isArray(body)) return objectIn({ items: body })
  // Some actions answer 202 with a line of plain text, and Neutron's tags with `null`.
  if (body === null || reply.status === 202 || reply.text.trim() === '') return {}
  const { title, method, url, mutates } = request
  throw new OpenStackError('malformed', `${title} answered ${method} ${url.origin}${url.pathname} without JSON`, {
    requestId: requestIdOf(reply),
    uncertain: mutates,
  })
}
