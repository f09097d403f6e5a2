import { z } from 'zod'
import type { Signal } from '../engine/model/desired-state.ts'
import { loads } from '../hot/value/json.ts'
import { decodeDocument } from '../hot/value/encoding.ts'
import type { Value } from '../hot/value/value.ts'

const envelopeSchema = z.object({ token: z.string(), time: z.number(), sequence: z.number() })

/** A signal as it is stored: a line of JSON, and then the body as it came. */
export interface SignalMessage extends Readonly<z.output<typeof envelopeSchema>> {
  readonly id: string
  readonly body: Buffer
}

/** An empty body is null. Throws JsonError or EncodingError. */
export function parseBody(bytes: Buffer): Value {
  const text = decodeDocument(bytes)
  return text.trim() === '' ? null : loads(text)
}

export function encodeMessage({ token, time, sequence, body }: SignalMessage): Buffer {
  return Buffer.concat([Buffer.from(`${JSON.stringify({ token, time, sequence })}\n`), body])
}

/** Undefined for an entry that the endpoint did not write. */
function decodeMessage(id: string, bytes: Buffer): SignalMessage | undefined {
  const end = bytes.indexOf('\n')
  try {
    return { ...envelopeSchema.parse(JSON.parse(bytes.toString('utf8', 0, end))), id, body: bytes.subarray(end + 1) }
  } catch {
    return undefined
  }
}

/** Oldest first. */
export function messagesIn(entries: ReadonlyMap<string, Buffer>): SignalMessage[] {
  return [...entries]
    .flatMap(([id, bytes]) => decodeMessage(id, bytes) ?? [])
    .toSorted((a, b) => a.sequence - b.sequence)
}

export function toSignal({ id, token, time, body }: SignalMessage): Signal | undefined {
  try {
    return { id, token, time, body: parseBody(body) }
  } catch {
    return undefined
  }
}
