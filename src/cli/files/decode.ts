import { decodeDocument, EncodingError } from '../../hot/value/encoding.ts'
import { UserError } from '../../client/user-error.ts'
import { readBytes } from './read.ts'

/** Throws UserError, with the file's name, for bytes that are not text. */
export function decodeLocal(file: string, decode: (bytes: Uint8Array) => string, bytes: Uint8Array): string {
  try {
    return decode(bytes)
  } catch (error) {
    throw error instanceof EncodingError ? new UserError(`${file} ${error.message}`) : error
  }
}

/** The text at a path or URL. Throws UserError. */
export async function readText(file: string): Promise<string> {
  const bytes = await readBytes(file).catch((error: Error) => {
    throw new UserError(`cannot read ${file}: ${error.message}`)
  })
  return decodeLocal(file, decodeDocument, bytes)
}
