import ipaddr from 'ipaddr.js'

function inRange(host: string, cidr: string): boolean {
  if (!ipaddr.isValid(host) || !ipaddr.isValidCIDR(cidr)) return false
  const [address, range] = [ipaddr.process(host), ipaddr.parseCIDR(cidr)]
  return address.kind() === range[0].kind() && address.match(range)
}

function matchesRule(host: string, port: string, rule: string): boolean {
  if (rule === '*' || inRange(host, rule)) return true
  const [, name = rule, only = port] = /^\[(.*)]:(\d+)$/.exec(rule) ?? /^([^:]*):(\d+)$/.exec(rule) ?? []
  if (name === '' || only !== port) return false
  if (ipaddr.isValid(host)) return inRange(host, `${name}/${name.includes(':') ? 128 : 32}`)
  const domain = name.replace(/^\*\./, '.')
  return domain.startsWith('.') ? host.endsWith(domain) : host === domain || host.endsWith(`.${domain}`)
}

export function hostOf(url: URL): string {
  return url.hostname.replace(/^\[(.*)]$/, '$1')
}

export function portOf(url: URL): string {
  return url.port || (url.protocol === 'https:' ? '443' : '80')
}

/** `list` is in the form of NO_PROXY, by Go's rules: unlike undici's, they allow address ranges. */
export function isListed(server: URL, list: string): boolean {
  const rules = list.toLowerCase().split(/[\s,]+/)
  return rules.some((rule) => matchesRule(hostOf(server).replace(/\.$/, ''), portOf(server), rule))
}

export function isLoopback(server: URL): boolean {
  return server.hostname === 'localhost' || isListed(server, '127.0.0.0/8,::1')
}

export function proxyVariable(name: 'HTTP_PROXY' | 'HTTPS_PROXY' | 'NO_PROXY', variables: NodeJS.ProcessEnv): string {
  return (variables[name] || variables[name.toLowerCase()] || '').trim()
}

export function withScheme(proxy: string): string {
  return proxy.includes('://') ? proxy : `http://${proxy}`
}

/** The proxy that kubectl would use. It never uses one for loopback. */
export function proxyFor(server: URL, variables: NodeJS.ProcessEnv): string | undefined {
  const proxy = proxyVariable(server.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY', variables)
  if (!proxy || isLoopback(server) || isListed(server, proxyVariable('NO_PROXY', variables))) return undefined
  return withScheme(proxy)
}
