import { decodeDocument, decodeValue, EncodingError } from '../hot/value/encoding.ts'

const SETTINGS_FILE = /^(clouds|secure|clouds-public)\.(ya?ml|json)$/

function decodeKey(key: string, bytes: Uint8Array): string {
  try {
    return key.startsWith('OS_') ? decodeValue(bytes) : decodeDocument(bytes)
  } catch (error) {
    if (!(error instanceof EncodingError)) throw error
    const raw = Buffer.from(bytes).toString('latin1')
    const holdsSettings = key.startsWith('OS_') || SETTINGS_FILE.test(key) || /OS_(AUTH_URL|PROFILE)=/.test(raw)
    if (holdsSettings) throw new EncodingError(`key "${key}" ${error.message}`)
    // Any other key is unused or a certificate, of which only the ASCII between the PEM lines counts.
    return raw
  }
}

/** A credentials Secret's keys as text. Throws EncodingError. */
export function decodeCredentialKeys(contents: Iterable<readonly [string, Uint8Array]>): Map<string, string> {
  return new Map([...contents].map(([key, bytes]) => [key, decodeKey(key, bytes)]))
}
