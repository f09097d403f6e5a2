import { isListed, isLoopback, proxyVariable, withScheme } from '../../runtime/proxy-variables.ts'

function decodes(text: string): boolean {
  try {
    decodeURIComponent(text)
    return true
  } catch {
    return false
  }
}

/** The process's proxy variables. Their values may hold a password, so no message quotes them. */
export class ProxySettings {
  readonly #variables: NodeJS.ProcessEnv

  constructor(variables: NodeJS.ProcessEnv = process.env) {
    this.#variables = variables
  }

  get isEmpty(): boolean {
    return !proxyVariable('HTTPS_PROXY', this.#variables) && !proxyVariable('HTTP_PROXY', this.#variables)
  }

  /** Throws if a variable is unusable. */
  check(): void {
    this.#proxy('HTTPS_PROXY')
    this.#proxy('HTTP_PROXY')
  }

  /** Undefined for a direct connection. Throws if the variable is unusable. */
  proxyFor(target: URL): URL | undefined {
    if (isListed(target, proxyVariable('NO_PROXY', this.#variables))) return undefined
    const name = target.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY'
    const given = URL.parse(withScheme(proxyVariable(name, this.#variables)))
    // To a proxy on another machine, a loopback address means that machine.
    return isLoopback(target) && !(given && isLoopback(given)) ? undefined : this.#proxy(name)
  }

  /** Whether the administrator lets the proxy resolve this name even where no certificate proves who answers. */
  trustsName(target: URL): boolean {
    return isListed(target, this.#variables.HEATSTACK_PROXY_TRUSTED_HOSTS ?? '')
  }

  #proxy(name: 'HTTP_PROXY' | 'HTTPS_PROXY'): URL | undefined {
    const text = proxyVariable(name, this.#variables)
    if (!text) return undefined
    const url = URL.parse(withScheme(text))
    const isOrigin = url && /^https?:$/.test(url.protocol) && url.pathname === '/' && !url.search && !url.hash
    if (isOrigin && decodes(url.username + url.password)) return url
    throw new Error(
      `${name} must be an http or https URL such as http://proxy.example:3128, with any user and password percent-encoded`,
    )
  }
}
