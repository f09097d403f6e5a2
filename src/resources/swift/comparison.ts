import { unescape } from 'node:querystring'
import type { Difference } from '../../engine/resource/resource-type.ts'
import { MASK } from '../../hot/value/value.ts'
import { type Headers, isOn, WEB_LISTINGS } from './headers.ts'

/** Ceph's gateway shows a value that has a tab as quoted-printable text. */
function unquoted(value: string): string {
  const quoted = /^=\?UTF-8\?Q\?(.*)\?=$/.exec(value)?.[1]
  return quoted === undefined ? value : unescape(quoted.replaceAll('%', '%25').replaceAll('=', '%'))
}

/**
 * Swift tidies the spelling of an access control list. Ceph's gateway also sorts it, which matters only among the
 * referrers, and shows Web-Listings only as `true`.
 */
function spelling(name: string, value = ''): string {
  if (name === WEB_LISTINGS) return isOn(value) ? 'true' : ''
  if (name.includes('-meta-')) return unquoted(value)
  const entries = value
    .split(',')
    .map((entry) =>
      entry
        .replaceAll(/\s/g, '')
        .replace(/^\.ref(err?er)?:/, '.r:')
        .replace(/^(\.r:-?)\*(?=.)/, '$1'),
    )
    .filter(Boolean)
  const { referrers = [], users = [] } = Object.groupBy(entries, (entry) =>
    entry.startsWith('.r:') ? 'referrers' : 'users',
  )
  return [...referrers, ...users.toSorted()].join(',')
}

function hasHeaders(wanted: Headers, live: Headers): boolean {
  return Object.entries(wanted).every(([name, value]) => spelling(name, value) === spelling(name, live[name]))
}

export function headerDifference(wanted: Headers, live: Headers): Difference | false {
  // Whoever has the key of temporary URLs can read and write every object.
  const show = (headers: Headers): object =>
    Object.fromEntries(
      Object.keys(wanted).map((name) => [
        name,
        name.includes('-temp-url-key') && headers[name] ? MASK : (headers[name] ?? null),
      ]),
    )
  return !hasHeaders(wanted, live) && { wanted: show(wanted), actual: show(live) }
}
