import { entries } from '../../../engine/resource/coerce.ts'
import type { ResourceData, DataPatch } from '../../../engine/resource/context.ts'
import type { SignalEndpoint } from '../../../engine/resource/resource-type.ts'
import { dumps } from '../../../hot/value/json.ts'
import { str, truthy } from '../../../hot/value/python.ts'
import { type Dict, isDict, reveal, type Term, type TermDict, type Value } from '../../../hot/value/value.ts'

/** What one handle keeps, so that a guest cannot grow the stack's state without end. */
const LIMITS = { signals: 10_000, characters: 1024 * 1024 }
const FIELDS = ['status', 'reason', 'data', 'id'] as const

/** How one family of handles spells a signal. */
export interface SignalFormat {
  readonly keys: Readonly<Record<(typeof FIELDS)[number], string>>
  /** Every key must be given. */
  readonly complete?: boolean
  /** Keys that mean nothing are let through. */
  readonly lenient?: boolean
}

export interface ReceivedSignal {
  readonly id: string
  readonly status: Value
  readonly reason: Value
  readonly data: Value
}

function stored(data: TermDict): TermDict {
  return entries(data.get('signals') ?? null) ?? new Map()
}

function toReceived([id, fields]: readonly [string, Term]): ReceivedSignal {
  const field = (name: string): Value => reveal(entries(fields)?.get(name) ?? null)
  return { id, status: field('status'), reason: field('reason'), data: field('data') }
}

const toEntry = ({ id, ...fields }: ReceivedSignal): [string, Term] => [id, new Map(Object.entries(fields))]
const sizeOfSignal = ({ id, reason, data }: ReceivedSignal): number => dumps([id, reason, data]).length

/** In the order in which their ids were first seen. */
export function receivedBy({ data }: Pick<ResourceData, 'data'>): ReceivedSignal[] {
  return [...stored(data)].map(toReceived)
}

/** The total size is stored too, so that checking a new signal need not measure all the others. */
export function asDataPatch(signals: readonly ReceivedSignal[]): DataPatch {
  return {
    signals: new Map(signals.map(toEntry)),
    size: signals.reduce((sum, signal) => sum + sizeOfSignal(signal), 0),
  }
}

/** An imported handle keeps the URL that its guests were given, which does not lead to the operator. */
export function hasImportedUrl({ address, data }: Pick<ResourceData, 'address' | 'data'>): boolean {
  const url = reveal(data.get('url') ?? null)
  return address !== undefined && typeof url === 'string' && !url.endsWith(str(address.token.value))
}

/** The URL is kept, so that what was built from it does not change with `--signal-url` or with an import. */
export function keepAddress({ address, data }: Pick<ResourceData, 'address' | 'data'>): Record<string, Term> {
  return { url: address?.url ?? null, ...Object.fromEntries(data) }
}

function formatProblem({ keys, complete, lenient }: SignalFormat, body: Dict): string | undefined {
  const names = Object.values(keys)
  const listed = names.join(', ')
  if (!lenient && [...body.keys()].some((key) => !names.includes(key))) return `a signal takes only the keys ${listed}`
  if (complete && names.some((key) => !body.has(key))) return `a signal needs all of the keys ${listed}`
  const status = body.has(keys.status) ? body.get(keys.status) : 'SUCCESS'
  return status === 'SUCCESS' || status === 'FAILURE' ? undefined : `${keys.status} must be SUCCESS or FAILURE`
}

/** The signal and what the handle's would then weigh, or why it is refused. A repeated id takes the earlier one's place. */
function accept(
  format: SignalFormat,
  handle: ResourceData,
  given: Value,
): { signal: ReceivedSignal; size: number } | string {
  const body = truthy(given) ? given : new Map<string, Value>()
  if (!isDict(body)) return 'a signal must be a JSON object'
  const problem = formatProblem(format, body)
  if (problem !== undefined) return problem
  const before = stored(handle.data)
  let number = before.size + 1
  while (before.has(String(number))) number++
  const defaults = { status: 'SUCCESS', reason: `Signal ${number} received`, data: null, id: String(number) }
  const [status = null, reason = null, data = null, id = null] = FIELDS.map((field) =>
    body.has(format.keys[field]) ? body.get(format.keys[field]) : defaults[field],
  )
  const signal = { id: str(id), status, reason, data }
  const earlier = before.get(signal.id)
  const size =
    Number(handle.data.get('size') ?? 0) +
    sizeOfSignal(signal) -
    (earlier ? sizeOfSignal(toReceived([signal.id, earlier])) : 0)
  if ((earlier || before.size < LIMITS.signals) && size <= LIMITS.characters) return { signal, size }
  return `a handle keeps up to ${LIMITS.signals} signals and ${LIMITS.characters} bytes of them`
}

/** Events carry none of a guest's text: only the wait condition knows all the secrets that it might repeat. */
export function handleEndpoint(format: SignalFormat): SignalEndpoint {
  return {
    check(handle, body) {
      const accepted = accept(format, handle, body)
      return typeof accepted === 'string' ? accepted : undefined
    },
    receive(handle, body) {
      const accepted = accept(format, handle, body)
      if (typeof accepted === 'string') return { message: `Signal ignored: ${accepted}` }
      const { signal, size } = accepted
      const signals = new Map([...stored(handle.data), toEntry(signal)])
      return {
        message: `Signal received with status ${str(signal.status)}; ${signals.size} so far`,
        notes: { signals, size },
      }
    },
  }
}
