import { proxyVariable } from '../../src/runtime/proxy-variables.ts'

/** A machine may have a proxy for its package caches. Downloads keep using it, and the testbed's own servers do not. */
export function bypassProxyForTestServers(): void {
  const list = `${proxyVariable('NO_PROXY', process.env)},localhost,127.0.0.1,127.0.0.0/8,.test`.replace(/^,/, '')
  if (!list.startsWith('*,')) Object.assign(process.env, { NO_PROXY: list, no_proxy: list })
}
