import ipaddr from 'ipaddr.js'

function inRange(host: string, cidr: string): boolean {
  if (!ipaddr.isValid(host) || !ipaddr.isValidCIDR(cidr)) return false
  const [address, range] = [ipaddr.process(host), ipaddr.parseCIDR(cidr)]
  return address.kind() === range[0].kind() && address.match(range)
}

function isExempt(host: string, port: string, rule: string): boolean {
  if (rule === '*' || inRange(host, rule)) return true
  const [, name = rule, only = port] = /^\[(.*)]:(\d+)$/.exec(rule) ?? /^([^:]*):(\d+)$/.exec(rule) ?? []
  if (name === '' || only !== port) return false
  if (ipaddr.isValid(host)) return inRange(host, `${name}/${name.includes(':') ? 128 : 32}`)
  const domain = name.replace(/^\*\./, '.')
  return domain.startsWith('.') ? host.endsWith(domain) : host === domain || host.endsWith(`.${domain}`)
}

/** By Go's rules, which undici's agent lacks: loopback is never proxied, and NO_PROXY may list address ranges. */
export function proxyFor(server: URL, variables: NodeJS.ProcessEnv): string | undefined {
  const read = (name: string): string => variables[name] || variables[name.toLowerCase()] || ''
  const secure = server.protocol === 'https:'
  const proxy = read(secure ? 'HTTPS_PROXY' : 'HTTP_PROXY')
  const host = server.hostname.replace(/^\[(.*)]$/, '$1')
  const port = server.port || (secure ? '443' : '80')
  const rules = ['127.0.0.0/8', '::1', ...read('NO_PROXY').toLowerCase().split(',')]
  if (!proxy || host === 'localhost' || rules.some((rule) => isExempt(host, port, rule.trim()))) return undefined
  return proxy.includes('://') ? proxy : `http://${proxy}`
}
