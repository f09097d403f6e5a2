import { createHash, timingSafeEqual } from 'node:crypto'
import type { IncomingMessage } from 'node:http'

export const LOOPBACK = '127.0.0.1'

const digestOf = (text: string): Buffer => createHash('sha256').update(text).digest()

/**
 * Why a request is refused, if it is. The token is the first step of every path. A cookie would not do, because a
 * browser sends it to every port of a host.
 */
export function refusalOf({ method, url = '', headers, socket }: IncomingMessage, token: string): string | undefined {
  const hosts = [LOOPBACK, 'localhost'].map((name) => new URL(`http://${name}:${socket.localPort}`).host)
  // A page whose own name resolves to loopback passes the browser's checks, and still sends that name.
  if (!hosts.includes(headers.host ?? '')) return `The dashboard answers only at ${hosts.join(' and ')}.`
  const [, given = '', first] = url.split(/[/?]/)
  if (!timingSafeEqual(digestOf(given), digestOf(token))) {
    return 'Open the URL that `kubectl heat dashboard` printed. Each run has a new one.'
  }
  const isRead = method === 'GET' || method === 'HEAD'
  const isOwnOrigin = headers.origin === undefined ? isRead : headers.origin === `http://${headers.host}`
  const isOwnSite = ['same-origin', 'none', undefined].includes(headers['sec-fetch-site'])
  const followsLink = headers['sec-fetch-dest'] === 'document' && isRead && first !== 'api'
  return isOwnOrigin && (isOwnSite || followsLink) ? undefined : 'Only the pages of this dashboard may call it.'
}

/** The editor writes its own style sheet, which needs `styleNonce` and has its marks as `data:` images. */
export function securityHeaders(styleNonce?: string): Record<string, string> {
  const policy = [
    "default-src 'none'",
    "script-src 'self'",
    `style-src 'self'${styleNonce === undefined ? '' : ` 'nonce-${styleNonce}'`}`,
    "img-src 'self' data:",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
  ]
  return {
    'content-security-policy': policy.join('; '),
    'cross-origin-opener-policy': 'same-origin',
    'cross-origin-resource-policy': 'same-origin',
    'referrer-policy': 'no-referrer',
    'x-content-type-options': 'nosniff',
    'cache-control': 'no-store',
  }
}
