import type { SourceFile } from '../hot/core/definition.ts'
import { decodeDocument, EncodingError } from '../hot/value/encoding.ts'
import type { LoginSource } from './login.ts'

/** A file, and where it came from. */
export interface Located {
  readonly file: SourceFile
  readonly bytes: Uint8Array
  /** Set if it was fetched. */
  readonly url?: string
  /** The login for its own origin. */
  readonly login?: LoginSource
  /** It comes from an earlier reading, so `bytes` is its text and may differ from what was served. */
  readonly isStored?: boolean
}

export function asStored(file: SourceFile): Located {
  return { file, bytes: Buffer.from(file.text), isStored: true }
}

/** The file as it reads when it is parsed. One that is not text stays as it is, for validation to refuse if it is used. */
export function asDocument(located: Located): Located {
  try {
    const text = decodeDocument(located.bytes)
    return text === located.file.text ? located : { ...located, file: { ...located.file, text } }
  } catch (error) {
    if (error instanceof EncodingError) return located
    throw error
  }
}
