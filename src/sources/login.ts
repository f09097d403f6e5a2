import { X509Certificate } from 'node:crypto'
import { decodeDocument, decodeValue } from '../hot/value/encoding.ts'
import { decodeSource, originOf } from './decode.ts'
import type { ObjectReader } from './object-reader.ts'
import { listNames, SourceError } from './source-error.ts'

/** What a `secretRef` adds to a request. */
export interface Login {
  readonly authorization?: string
  /** In PEM. */
  readonly cacert?: string
}

/** A Secret that is read only if something has to be fetched from `origin`. */
export interface LoginSource {
  readonly origin: string
  read(): Promise<Login>
}

function isCertificate(pem: string): boolean {
  try {
    return new X509Certificate(pem).raw.length > 0
  } catch {
    return false
  }
}

/** No message quotes a value. */
async function readLogin(reader: ObjectReader, field: string, name: string): Promise<Login> {
  const contents = await reader.require(field, 'Secret', name)
  const invalid = (problem: string): SourceError => SourceError.invalid(field, `Secret "${name}" ${problem}`)
  const text = (key: string, decode = decodeValue): string | undefined => {
    const bytes = contents.get(key)
    // `kubectl create secret --from-file` keeps the end of the file's line.
    return bytes && decodeSource(field, originOf({ secretKeyRef: { name, key } }), decode, bytes).replace(/\r?\n$/, '')
  }
  const [token, username, password] = [text('token')?.trim(), text('username'), text('password')]
  const cacert = text('cacert', decodeDocument)
  if (cacert !== undefined && !isCertificate(cacert)) throw invalid('has a cacert that is not a PEM certificate')
  if (token !== undefined && password === undefined) {
    if (!/^[!-~]+$/.test(token)) throw invalid('has a token that is empty, or has a space or a non-ASCII character')
    return { authorization: `Bearer ${token}`, cacert }
  }
  if (token === undefined && username !== undefined && password !== undefined) {
    if (username.includes(':')) throw invalid('has a username with a colon, which HTTP does not allow')
    return { authorization: `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}`, cacert }
  }
  if (cacert !== undefined && (token ?? username ?? password) === undefined) return { cacert }
  const keys = listNames(contents.keys())
  throw invalid(`must have either token, or username and password, or only cacert (its keys: ${keys})`)
}

export function loginSourceOf(
  reader: ObjectReader,
  field: string,
  { url = '', secretRef }: { readonly url?: string; readonly secretRef?: { readonly name: string } },
): LoginSource | undefined {
  const origin = URL.parse(url)?.origin
  if (!secretRef || origin === undefined) return undefined
  return { origin, read: () => readLogin(reader, `${field}.secretRef`, secretRef.name) }
}
