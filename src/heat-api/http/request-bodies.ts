import type { IncomingMessage } from 'node:http'
import { decodeDocument } from '../../hot/value/encoding.ts'
import { FairQueue } from '../../runtime/fair-queue.ts'
import { ApiError, badRequest } from '../protocol/errors.ts'

/** Every connection may have a body of this size in memory at once. */
const SMALL_BYTES = 16 * 1024
const LARGE_AT_ONCE = { total: 16, perProject: 4 }
const NEVER = new AbortController().signal

/** Reads requests' bodies. A large one stays unread until it has its turn, which bounds the memory that callers can take. */
export class RequestBodies {
  readonly #maxBytes: number
  readonly #large = new FairQueue(LARGE_AT_ONCE.total, () => undefined, LARGE_AT_ONCE.perProject)

  constructor(maxBytes: number) {
    this.#maxBytes = maxBytes
  }

  /** The turn lasts until `work` is done with the text. Throws ApiError or EncodingError. */
  async use<T>(request: IncomingMessage, projectId: string, work: (body: string) => Promise<T>): Promise<T> {
    const { 'content-length': length, 'transfer-encoding': chunked } = request.headers
    const bytes = Number(length ?? 0)
    if (bytes > this.#maxBytes) throw this.#tooLarge()
    const task = async (): Promise<T> => work(bytes > 0 || chunked ? decodeDocument(await this.#read(request)) : '')
    return bytes > SMALL_BYTES || chunked ? this.#large.run(projectId, NEVER, task) : task()
  }

  async #read(request: IncomingMessage): Promise<Buffer> {
    const chunks: Buffer[] = []
    let bytes = 0
    try {
      // What is past the limit is read and dropped, because most clients look at the answer only once they have sent it all.
      for await (const chunk of request as AsyncIterable<Buffer>) {
        bytes += chunk.length
        if (bytes <= this.#maxBytes) chunks.push(chunk)
      }
    } catch {
      throw badRequest("The request's body was cut short.")
    }
    if (bytes > this.#maxBytes) throw this.#tooLarge()
    return Buffer.concat(chunks)
  }

  #tooLarge(): ApiError {
    const message = `The request's body is larger than ${this.#maxBytes} bytes, which is the limit.`
    return new ApiError(413, 'RequestLimitExceeded', message)
  }
}
