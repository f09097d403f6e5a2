import { entries } from '../../../engine/resource/coerce.ts'
import type { SignalEndpoint, ResourceData, DataPatch } from '../../../engine/resource/resource-type.ts'
import { dumps } from '../../../hot/value/json.ts'
import { str, truthy } from '../../../hot/value/python.ts'
import { type Dict, isDict, reveal, type Term, type TermDict, type Value } from '../../../hot/value/value.ts'

/** What one handle keeps, so that a guest cannot grow the stack's state without end. */
const MOST = { signals: 10_000, characters: 1024 * 1024 }
const FIELDS = ['status', 'reason', 'data', 'id'] as const

/** How one family of handles spells a signal. */
export interface Dialect {
  readonly keys: Readonly<Record<(typeof FIELDS)[number], string>>
  /** Every key must be given. */
  readonly complete?: boolean
  /** Keys that mean nothing are let through. */
  readonly lenient?: boolean
}

export interface Received {
  readonly id: string
  readonly status: Value
  readonly reason: Value
  readonly data: Value
}

function stored(data: TermDict): TermDict {
  return entries(data.get('signals') ?? null) ?? new Map()
}

function toReceived([id, fields]: readonly [string, Term]): Received {
  const field = (name: string): Value => reveal(entries(fields)?.get(name) ?? null)
  return { id, status: field('status'), reason: field('reason'), data: field('data') }
}

const toEntry = ({ id, ...fields }: Received): [string, Term] => [id, new Map(Object.entries(fields))]
const weight = ({ id, reason, data }: Received): number => dumps([id, reason, data]).length

/** In the order in which their ids were first seen. */
export function receivedBy({ data }: Pick<ResourceData, 'data'>): Received[] {
  return [...stored(data)].map(toReceived)
}

/** The size is noted, so that checking a signal costs no more than reading it. */
export function asNotes(signals: readonly Received[]): DataPatch {
  return { signals: new Map(signals.map(toEntry)), size: signals.reduce((sum, signal) => sum + weight(signal), 0) }
}

/** The URL is kept, so that what was built from it does not change with `--signal-url`. */
export function keepAddress({ address, data }: Pick<ResourceData, 'address' | 'data'>): Record<string, Term> {
  return { url: address?.url ?? null, ...Object.fromEntries(data) }
}

function formFault({ keys, complete, lenient }: Dialect, body: Dict): string | undefined {
  const names = Object.values(keys)
  const spelt = names.join(', ')
  if (!lenient && [...body.keys()].some((key) => !names.includes(key))) return `a signal takes only the keys ${spelt}`
  if (complete && names.some((key) => !body.has(key))) return `a signal needs all of the keys ${spelt}`
  const status = body.has(keys.status) ? body.get(keys.status) : 'SUCCESS'
  return status === 'SUCCESS' || status === 'FAILURE' ? undefined : `${keys.status} must be SUCCESS or FAILURE`
}

/** The signal and what the handle's would then weigh, or why it is refused. A repeated id takes the earlier one's place. */
function accept(dialect: Dialect, known: ResourceData, given: Value): { signal: Received; size: number } | string {
  const body = truthy(given) ? given : new Map<string, Value>()
  if (!isDict(body)) return 'a signal must be a JSON object'
  const fault = formFault(dialect, body)
  if (fault !== undefined) return fault
  const before = stored(known.data)
  let number = before.size + 1
  while (before.has(String(number))) number++
  const defaults = { status: 'SUCCESS', reason: `Signal ${number} received`, data: null, id: String(number) }
  const [status = null, reason = null, data = null, id = null] = FIELDS.map((field) =>
    body.has(dialect.keys[field]) ? body.get(dialect.keys[field]) : defaults[field],
  )
  const signal = { id: str(id), status, reason, data }
  const earlier = before.get(signal.id)
  const size =
    Number(known.data.get('size') ?? 0) + weight(signal) - (earlier ? weight(toReceived([signal.id, earlier])) : 0)
  if ((earlier || before.size < MOST.signals) && size <= MOST.characters) return { signal, size }
  return `a handle keeps up to ${MOST.signals} signals and ${MOST.characters} bytes of them`
}

/** Events carry none of a guest's text: only the wait condition knows all the secrets that it might repeat. */
export function handleEndpoint(dialect: Dialect): SignalEndpoint {
  return {
    check(known, body) {
      const accepted = accept(dialect, known, body)
      return typeof accepted === 'string' ? accepted : undefined
    },
    receive(known, body) {
      const accepted = accept(dialect, known, body)
      if (typeof accepted === 'string') return { message: `Signal ignored: ${accepted}` }
      const { signal, size } = accepted
      const signals = new Map([...stored(known.data), toEntry(signal)])
      return {
        message: `Signal received with status ${str(signal.status)}; ${signals.size} so far`,
        notes: { signals, size },
      }
    },
  }
}
