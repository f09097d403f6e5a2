import { EncodingError } from '../../hot/value/encoding.ts'
import { UserError } from '../../client/user-error.ts'

/** Throws CliError, with the file's name, for bytes that are not text. */
export function decodeLocal(file: string, decode: (bytes: Uint8Array) => string, bytes: Uint8Array): string {
  try {
    return decode(bytes)
  } catch (error) {
    throw error instanceof EncodingError ? new UserError(`${file} ${error.message}`) : error
  }
}
