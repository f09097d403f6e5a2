import type { PropertyProblem } from '../../engine/resource/resource-type.ts'
import { str } from '../../hot/value/python.ts'
import type { Dict } from '../../hot/value/value.ts'

export type Headers = Readonly<Record<string, string>>

export const WEB_LISTINGS = 'x-container-meta-web-listings'

const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/
const CONTROL = /[\0-\x08\n-\x1f\x7f]/

/** Swift's words for yes. */
export function isOn(value: string): boolean {
  return /^(true|1|yes|on|t|y)$/i.test(value)
}

/** Swift keeps an underscore in a name as a hyphen. Ceph's gateway takes only `true` for yes. */
export function metaHeaders(owner: 'container' | 'account', meta: Dict | undefined): Headers {
  const entries = [...(meta ?? [])].map(([key, value]): [string, string] => {
    const name = `x-${owner}-meta-${key.toLowerCase().replaceAll('_', '-')}`
    const text = str(value).trim()
    return [name, name === WEB_LISTINGS && isOn(text) && text.toLowerCase() !== 'true' ? 'true' : text]
  })
  return Object.fromEntries(entries)
}

export function headerProblems(property: string, headers: Headers): PropertyProblem[] {
  return Object.entries(headers).flatMap(([name, value]) => {
    if (!HEADER_NAME.test(name)) return { property, message: `${JSON.stringify(name)} cannot be the name of a header.` }
    return CONTROL.test(value)
      ? { property, message: `The value of ${name} has a line break or control character.` }
      : []
  })
}

function recode(headers: Headers, from: BufferEncoding, to: BufferEncoding): Headers {
  const entries = Object.entries(headers).map(([name, value]) => [name, Buffer.from(value, from).toString(to)] as const)
  return Object.fromEntries(entries)
}

/** Swift's headers are UTF-8, and the HTTP client has one character for each byte. */
export function toWire(headers: Headers): Headers {
  return recode(headers, 'utf8', 'latin1')
}

export function fromWire(headers: Headers): Headers {
  return recode(headers, 'latin1', 'utf8')
}
