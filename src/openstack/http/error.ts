export type ErrorKind =
  /** The Secret is unusable, or does not fit the cloud's catalog. */
  | 'settings'
  /** Keystone turned the credentials down. */
  | 'login'
  /** The network policy forbids the address. */
  | 'forbidden-address'
  | 'certificate'
  /** The connection failed or broke. */
  | 'connection'
  | 'timeout'
  /** The service answered with an error. */
  | 'status'
  /** What came back is not the service's answer. */
  | 'malformed'
  /** The request cannot be put into a URL. */
  | 'request'

/** The shapes of error body that OpenStack's web frameworks send. */
export type ErrorFormat =
  | 'named-fault'
  | 'neutron-error'
  | 'titled-error'
  | 'explained-error'
  | 'wsme'
  | 'wrapped-wsme'
  | 'encoded-wsme'
  | 'typed-error'
  | 'webob'
  | 'pecan'
  | 'falcon'

/** How a service says that an object does not exist. A 404 in no known format counts if it has a request id. */
export interface NotFoundStyle {
  readonly formats: readonly ErrorFormat[]
  /** It never answers with an HTML page, so such a 404 comes from a gateway. */
  readonly alwaysJson?: boolean
}

export interface ErrorFacts {
  readonly status?: number
  /** The service's own name for the error. */
  readonly code?: string
  readonly requestId?: string
  /** The service itself gave the error, and not a proxy. Mistral and Zaqar send no request id to tell that by. */
  readonly answered?: boolean
  readonly hint?: string
  readonly retryAfterMillis?: number
  /** A 404 that did not come from the service. */
  readonly unrouted?: boolean
  /** The request may have changed something. */
  readonly uncertain?: boolean
}

/** Its message never holds a secret. */
export class OpenStackError extends Error {
  readonly kind: ErrorKind
  readonly facts: ErrorFacts
  constructor(kind: ErrorKind, message: string, facts: ErrorFacts = {}) {
    super(message)
    this.name = 'OpenStackError'
    this.kind = kind
    this.facts = facts
  }

  with(facts: ErrorFacts): OpenStackError {
    return new OpenStackError(this.kind, this.message, { ...this.facts, ...facts })
  }
}

export function isHttpStatus(error: unknown, ...statuses: readonly number[]): error is OpenStackError {
  return error instanceof OpenStackError && error.kind === 'status' && statuses.includes(error.facts.status ?? 0)
}

export async function unlessMissing<T>(request: Promise<T>): Promise<T | undefined> {
  try {
    return await request
  } catch (error) {
    if (isHttpStatus(error, 404)) return undefined
    throw error
  }
}
