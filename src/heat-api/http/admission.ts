import { TokenBuckets } from '../../runtime/token-bucket.ts'
import { isAdmin, mayRead, mayWrite } from '../identity/caller.ts'
import { unauthorized } from '../identity/keystone.ts'
import { ApiError, forbidden, tooManyRequests } from '../protocol/errors.ts'
import type { Call, Route, Services } from '../routes/route.ts'

const BURST_SECONDS = 10
/** For one address. It keeps guesses from loading Keystone. */
const BAD_TOKENS = { burst: 500, perSecond: 20 }
/** Keystone's tokens, in any format, have only such characters. */
const TOKEN = /^[\x21-\x7e]{1,8192}$/

export interface Arrival {
  readonly route: Route
  readonly token: string | undefined
  readonly projectId: string
  readonly address: string
}

export type Admitted = Pick<Call, 'caller' | 'projectId' | 'namespace' | 'crossesProjects'>

/** Decides whether a request may go on, before its body is read. */
export class Admission {
  readonly #services: Services
  readonly #requests: TokenBuckets<string>
  readonly #badTokens = new TokenBuckets<string>(BAD_TOKENS)

  constructor(services: Services) {
    const perSecond = services.flags.maxRequestsPerSecond
    this.#services = services
    this.#requests = new TokenBuckets({ perSecond, burst: perSecond * BURST_SECONDS })
  }

  /** Throws ApiError. */
  async admit({ route, token, projectId, address }: Arrival): Promise<Admitted> {
    const { keystone, namespaces, flags } = this.#services
    if (!TOKEN.test(token ?? '') || token === undefined)
      throw unauthorized('The request needs a Keystone token in X-Auth-Token.')
    // Behind a proxy all callers have one address, so those whose tokens are known to be good are never held back.
    if (!keystone.hasValidated(token) && !this.#badTokens.take(address, 0, performance.now()))
      throw tooManyRequests('Too many tokens from this address were refused.')
    const caller = await keystone.validate(token, address).catch((error: unknown) => {
      if (error instanceof ApiError && error.status < 500) this.#badTokens.charge(address, 1, performance.now())
      throw error
    })
    if (!this.#requests.take(caller.projectId, 1, performance.now())) {
      throw tooManyRequests(`The project is past its limit of ${flags.maxRequestsPerSecond} requests per second.`)
    }
    const crossesProjects = flags.allProjects && isAdmin(caller)
    if (projectId !== caller.projectId && !crossesProjects)
      throw forbidden("The token is for another project than the URL's.")
    const writes = route.method !== 'GET' || route.needsWriter === true
    if (!mayRead(caller) || (writes && !mayWrite(caller)))
      throw forbidden(`You are not authorized to do this: it needs the role ${writes ? 'member' : 'reader'}.`)
    return { caller, projectId, crossesProjects, namespace: namespaces.of(projectId) }
  }
}
