import { charge } from '../../core/budget.ts'
import { type Datum, DatumSet, isMutable, isSequence, YaqlDict } from './datum.ts'
import { checkBytes } from './budget.ts'

const WORD = 2n ** 60n

export function bitLength(integer: bigint): number {
  const hex = (integer < 0n ? -integer : integer).toString(16)
  return 4 * (hex.length - 1) + Number.parseInt(hex.charAt(0), 16).toString(2).length
}

function textBytes(text: string): number {
  if (!/[\u0080-\uffff]/.test(text)) return 49 + text.length
  if (!/[\u0100-\uffff]/.test(text)) return 73 + text.length
  const { length } = Array.from(text)
  return length === text.length ? 74 + 2 * length : 76 + 4 * length
}

/** Python's `sys.getsizeof`, which Heat's quota goes by. It leaves out what a container holds. */
export function pythonSizeOf(datum: Datum): number {
  if (typeof datum === 'string') return textBytes(datum)
  if (typeof datum === 'bigint') return datum < WORD && datum > -WORD ? 28 : 24 + 4 * Math.ceil(bitLength(datum) / 30)
  if (isSequence(datum)) return (isMutable(datum) ? 56 : 40) + 8 * datum.length
  if (datum instanceof YaqlDict && datum.mutable) return 64 + 28 * datum.size
  if (datum instanceof DatumSet && !datum.view) return 216 + 32 * datum.size
  return typeof datum === 'object' && datum !== null ? 56 : 24
}

export function checkSize<T extends Datum>(datum: T): T {
  const bytes = pythonSizeOf(datum)
  checkBytes(bytes)
  charge(bytes / (typeof datum === 'bigint' ? 8 : 128))
  return datum
}

/** Joins pieces of text, and stops as soon as they pass the quota. */
export function joinText(pieces: Iterable<string>, separator: string = ''): string {
  let text: string | undefined
  for (const piece of pieces) {
    text = text === undefined ? piece : text + separator + piece
    charge()
    checkBytes(text.length)
  }
  return text ?? ''
}
