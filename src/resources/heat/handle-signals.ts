import type { Endpoint, Known } from '../../engine/resource-type.ts'
import { dumps } from '../../hot/json.ts'
import { str, truthy } from '../../hot/python.ts'
import { type Dict, isDict, reveal, type Term, type TermDict, type Value } from '../../hot/value.ts'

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

function stored(data: TermDict): Dict {
  const signals = reveal(data.get('signals') ?? null)
  return isDict(signals) ? signals : new Map()
}

/** In the order in which their ids were first seen. */
export function receivedBy({ data }: Pick<Known, 'data'>): Received[] {
  return [...stored(data)].map(([id, signal]) => {
    const field = (name: string): Value => (isDict(signal) ? signal.get(name) : null) ?? null
    return { id, status: field('status'), reason: field('reason'), data: field('data') }
  })
}

export function asNotes(signals: readonly Received[]): { signals: Dict } {
  return { signals: new Map(signals.map(({ id, ...fields }) => [id, new Map(Object.entries(fields))])) }
}

/** The URL is kept, so that what was built from it does not change with `--signal-url`. */
export function keepAddress({ address, data }: Pick<Known, 'address' | 'data'>): Record<string, Term> {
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

/** The handle's signals with this one, or why it is refused. A repeated id takes the earlier one's place. */
function accept(dialect: Dialect, known: Known, given: Value): { signals: Dict; status: Value } | string {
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
  const signals = new Map([...before, ...asNotes([{ id: str(id), status, reason, data }]).signals])
  if (signals.size <= MOST.signals && dumps(signals).length <= MOST.characters) return { signals, status }
  return `a handle keeps up to ${MOST.signals} signals and ${MOST.characters} bytes of them`
}

/** Events carry none of a guest's text: only the wait condition knows all the secrets that it might repeat. */
export function handleEndpoint(dialect: Dialect): Endpoint {
  return {
    check(known, body) {
      const accepted = accept(dialect, known, body)
      return typeof accepted === 'string' ? accepted : undefined
    },
    receive(known, body) {
      const accepted = accept(dialect, known, body)
      if (typeof accepted === 'string') return { message: `Signal ignored: ${accepted}` }
      const { signals, status } = accepted
      return { message: `Signal received with status ${str(status)}; ${signals.size} so far`, notes: { signals } }
    },
  }
}
