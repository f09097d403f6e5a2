import { setImmediate } from 'node:timers/promises'
import type { FaultHook } from '../../../testbed/simulator/http-front-end.ts'
import type { Fault, SimulatedRequest } from '../../../testbed/simulator/index.ts'

/** Later than the engine sends a request again, and sooner than it stops waiting for one. */
export const LATE_MILLIS = 15_000
/** Long enough for a late request to land, and for the engine to look for its object again. */
export const SWEEP_MILLIS = LATE_MILLIS + 30_000

interface Attempt {
  readonly method: string
  readonly kill: () => void
  /** Settles when the same request arrives again. */
  readonly repeated: Promise<void>
}

/** What happens to the first attempts at one write, in order. Later attempts are served. */
export type WriteFaults = readonly ((attempt: Attempt) => Fault | undefined)[]

const crash =
  (effect: Fault['effect']) =>
  ({ kill }: Attempt): Fault => (kill(), { answer: 'drop', effect })

/** A late PUT or DELETE may land after a newer one, which no client can prevent. */
const late = (method: string, effect: Fault['effect']): Fault | undefined =>
  method === 'POST' ? { answer: 504, effect } : undefined

export const LATE_FAULTS: Readonly<Record<string, WriteFaults>> = {
  'a request that lands after its repeat': [({ method }) => late(method, { afterMillis: LATE_MILLIS })],
  'a request that lands just before its repeat': [({ method, repeated }) => late(method, { after: repeated })],
}

/** Faults that leave a write undone share a run, since each run costs time. */
export const WRITE_FAULTS: Readonly<Record<string, WriteFaults>> = {
  'a crash after the write': [crash('done')],
  'a 429, a 500, a crash before the write and then a lost response': [
    () => ({ answer: 429, retryAfterSeconds: 0 }),
    () => ({ answer: 500 }),
    crash('none'),
    () => ({ answer: 'drop', effect: 'done' }),
  ],
  ...LATE_FAULTS,
}

function isWrite({ method, path }: SimulatedRequest): boolean {
  // Cinder associates a QoS specification on a GET.
  return path !== 'auth/tokens' && (!['GET', 'HEAD'].includes(method) || path.endsWith('associate'))
}

/** Gives each distinct write these faults, and adds it to `writes`. */
export function atEachWrite(faults: WriteFaults, kill: () => void, writes: string[]): FaultHook {
  const seen = new Map<string, PromiseWithResolvers<void> & { attempts: number }>()
  return async (request) => {
    if (!isWrite(request)) return undefined
    const { method, url, body, headers } = request
    const key = JSON.stringify([
      method,
      url.href,
      body,
      Object.entries(headers).filter(([name]) => name.startsWith('x-container-')),
    ])
    const write = seen.get(key) ?? { ...Promise.withResolvers<void>(), attempts: 0 }
    seen.set(key, write)
    if (write.attempts === 0) writes.push(`${method} ${request.path}`)
    else {
      write.resolve()
      await setImmediate()
    }
    return faults[write.attempts++]?.({ method, kill, repeated: write.promise })
  }
}
