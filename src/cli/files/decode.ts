import { EncodingError } from '../../hot/value/encoding.ts'
import { CliError } from '../../client/user-error.ts'

/** Throws CliError, with the file's name, for bytes that are not text. */
export function decodeLocal(file: string, decode: (bytes: Uint8Array) => string, bytes: Uint8Array): string {
  try {
    return decode(bytes)
  } catch (error) {
    throw error instanceof EncodingError ? new CliError(`${file} ${error.message}`) : error
  }
}
