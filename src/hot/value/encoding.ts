import { isUtf8 } from 'node:buffer'
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js'

const REPLACEMENT_CHARACTER = '\ufffd'

/** The message follows a name, and quotes none of the bytes: they may be secret. */
export class EncodingError extends Error {}

/** A file that is parsed, decoded as the Encoding Standard says: a byte order mark may choose UTF-16, and is dropped. */
export function decodeDocument(bytes: Uint8Array): string {
  const text = legacyHookDecode(bytes)
  const firstInvalid = text.indexOf(REPLACEMENT_CHARACTER)
  if (firstInvalid < 0 || isUtf8(bytes)) return text
  const line = text.slice(0, firstInvalid).split(/\r\n?|\n/).length
  throw new EncodingError(`is not UTF-8 at line ${line}; save it as UTF-8`)
}

/** A password or a parameter's value. It is never UTF-16, since a raw key can begin with the same two bytes. */
export function decodeValue(bytes: Uint8Array): string {
  if (!isUtf8(bytes)) throw new EncodingError('is not UTF-8; store it as UTF-8, or as base64 text if it is binary')
  return new TextDecoder().decode(bytes)
}

/** For `get_file`. Like the `openstack` client, it keeps a byte order mark and gives base64 for what is not UTF-8. */
export function decodeFile(bytes: Uint8Array): string {
  return Buffer.from(bytes).toString(isUtf8(bytes) ? 'utf8' : 'base64')
}

/** Whether `decodeFile` could have made this text from bytes that are not UTF-8. */
export function isEncodedFile(text: string): boolean {
  const bytes = Buffer.from(text, 'base64')
  return !isUtf8(bytes) && bytes.toString('base64') === text
}
