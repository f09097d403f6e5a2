import { str, toInt, words } from '../value/python.ts'
import { didYouMean } from '../core/suggest.ts'
import { derive, isDict, Secret, UNKNOWN, type Dict, type Term } from '../value/value.ts'
import { asDict, asText, FunctionError, namedArguments, type Intrinsic } from './call.ts'

const PARTS = words('scheme username password host port path query fragment')

/** Python writes `//` after these schemes even when there is no host. */
const SCHEMES_WITH_HOST = words(
  'ftp http gopher nntp telnet imap wais file mms https shttp snews prospero rtsp rtspu rsync svn svn+ssh sftp nfs git git+ssh ws wss',
)

export const makeUrl: Intrinsic = {
  validate(call) {
    const args = namedArguments(call, `{${PARTS.join(', ')}}`, [])
    for (const [part, value] of args) {
      if (!PARTS.includes(part)) throw new FunctionError(`a URL has no part "${part}".${didYouMean(part, PARTS)}`)
      const computed = call.isCall(value) || value === UNKNOWN || value instanceof Secret
      // Heat's early check stops at the query.
      if (!computed && !(part === 'fragment' && args.has('query'))) checkPart(part, value)
    }
  },
  evaluate: (call) =>
    derive(call.evaluate(), (args) => {
      const parts = asDict(args, 'the argument')
      for (const [part, value] of parts) checkPart(part, value)
      return assembleUrl(parts)
    }),
}

function checkPart(part: string, value: Term): void {
  if (part === 'query') {
    if (!isDict(value)) throw new FunctionError('"query" must be a map')
  } else if (part === 'port') {
    const port = typeof value === 'object' || value === UNKNOWN ? undefined : toInt(value)
    if (port === undefined || port < 1 || port > 65535)
      throw new FunctionError('"port" must be a number from 1 to 65535')
  } else if (typeof value !== 'string') throw new FunctionError(`"${part}" must be a string`)
}

function assembleUrl(parts: Dict): string {
  const text = (part: string): string => asText(parts.get(part) ?? '', `"${part}"`)
  const scheme = text('scheme')
  if (scheme.includes(':')) throw new FunctionError('"scheme" must not contain ":"')
  const port = parts.has('port') ? `:${str(parts.get('port') ?? '')}` : ''
  const authority = userInfo(text('username'), text('password')) + host(text('host')) + port
  let url = percentEncode(text('path'), '/')
  if (authority || (SCHEMES_WITH_HOST.includes(scheme) && !url.startsWith('//'))) {
    url = `//${authority}${url && !url.startsWith('/') ? '/' : ''}${url}`
  }
  const query = [...asDict(parts.get('query') ?? new Map(), '"query"')]
    .map((pair) => pair.map((side) => percentEncode(str(side), '/ ').replaceAll(' ', '+')).join('='))
    .join('&')
  const fragment = percentEncode(text('fragment'), '/')
  return `${scheme && `${scheme}:`}${url}${query && `?${query}`}${fragment && `#${fragment}`}`
}

function userInfo(username: string, password: string): string {
  if (!username && !password) return ''
  return `${percentEncode(username, '')}${password && `:${percentEncode(password, '')}`}@`
}

function host(name: string): string {
  const encoded = percentEncode(name.replace(/^\[(.*)\]$/s, '$1'), ':')
  return encoded.includes(':') ? `[${encoded}]` : encoded
}

/** Python's `quote`, which spares fewer characters than `encodeURIComponent`. */
function percentEncode(text: string, safe: string): string {
  return text.replace(/[^\w.~-]/gu, (char) =>
    safe.includes(char) ? char : Buffer.from(char).toString('hex').toUpperCase().replace(/../g, '%$&'),
  )
}
