import { equal, reveal, type Term, type TermDict } from '../../hot/value/value.ts'
import { broadcast, Interrupted } from '../context/cancellation.ts'
import type { JobContext } from '../context/job-context.ts'
import { type AbortSignals, resourceContext } from '../context/resource-context.ts'
import { objectTypeOf } from '../context/stack-context.ts'
import { advancePhase } from '../machine/instance-phase.ts'
import type { Instance } from '../machine/instance.ts'
import { Failure } from '../model/failure.ts'
import type { LocalType } from '../resource/resource-type.ts'
import { resourceData } from '../state/resource-data.ts'
import { takeByMarker } from './lost-requests.ts'

/**
 * A request that was given up after this long may still be running, so even finding its object settles nothing: Neutron
 * takes a half-made router back when its gateway meets a conflict, and makes another.
 */
const SLOW_REQUEST_MILLIS = 30_000

/** Takes a new object from wherever its creation stands to ready. */
export async function createObject(context: JobContext, instance: Instance): Promise<void> {
  if (instance.id === '') await send(context, instance)
  const failed = new Set<string>()
  for (;;) {
    try {
      const id = await objectTypeOf(context, instance).completeCreate?.(resourceContext(context, instance))
      if (id) context.state.amend(instance, { id })
      return
    } catch (error) {
      // A request that landed late may have taken what this object needed, such as a server's port.
      const isBroken = error instanceof Failure && error.category !== 'Transport'
      if (!isBroken || !instance.lateCreate || !(await takeByMarker(context, instance, failed.add(instance.id))))
        throw error
    }
  }
}

/** A creation was stopped while its first request still waited for its turn. */
class Withdrawn extends Interrupted {}

/** Once a request has left, the creation gets the whole grace period: an answer is worth more than a prompt stop. */
async function withdrawable<T>(
  { signal, forceSignal }: AbortSignals,
  create: (own: AbortSignals) => Promise<T>,
): Promise<T> {
  const own = broadcast()
  let written = false
  const drop = (): void => own.abort(forceSignal.reason)
  const stop = (): void =>
    written ? forceSignal.addEventListener('abort', drop) : own.abort(new Withdrawn('withdrawn'))
  signal.addEventListener('abort', stop)
  try {
    return await create({ signal: own.signal, forceSignal, onWrite: (): void => void (written = true) })
  } finally {
    signal.removeEventListener('abort', stop)
    forceSignal.removeEventListener('abort', drop)
  }
}

/** OpenStack has no idempotency keys, so the intent is durable before the request that carries its marker. */
async function send(context: JobContext, instance: Instance): Promise<void> {
  const { state, signals } = context
  const type = objectTypeOf(context, instance)
  if (instance.phase === 'planned')
    instance.data = new Map(Object.entries((await type.prepare?.(resourceContext(context, instance))) ?? {}))
  // A type that cannot be searched for is one whose create can safely be repeated.
  advancePhase(instance, type.find ? 'request-sent' : 'intent-stored')
  state.touch(instance)
  await state.flush()
  let sent = false
  let began = 0
  try {
    instance.id = await context.payloads.run(type, instance.properties, () => {
      signals.signal.throwIfAborted()
      sent = true
      began = context.clock.now()
      return withdrawable(signals, (own) => type.create(resourceContext(context, instance, undefined, own)))
    })
    advancePhase(instance, 'id-known')
  } catch (error) {
    sent &&= !(error instanceof Withdrawn)
    if (sent && (!(error instanceof Failure) || error.details.uncertain)) {
      const now = context.clock.now()
      if (type.find && now - began >= SLOW_REQUEST_MILLIS) instance.lateCreate = { since: now, searchedAt: now }
      throw error
    }
    advancePhase(instance, 'nothing-created')
    // An earlier request that landed late may be the very thing that this one collided with.
    if (!sent || !instance.lateCreate || !(await takeByMarker(context, instance))) throw error
  } finally {
    state.touch(instance)
    state.flushSoon()
  }
}

/** Gives a local instance these properties, and what follows from them. */
export function computeLocal(context: JobContext, type: LocalType, instance: Instance, properties: TermDict): void {
  if (instance.id === '')
    instance.id = type.physicalId?.(resourceData(context, instance, type.properties, properties)) ?? instance.key
  const data = type.compute?.(resourceData(context, instance, type.properties, properties), context.random)
  instance.data = context.sizeLimit.addData(new Map(Object.entries(data ?? {})))
  instance.properties = properties
}

/** For a local instance that is kept: a value can become secret, or cease to be, without changing. */
export function updateSecrecy(context: JobContext, type: LocalType, instance: Instance, properties: TermDict): void {
  if (!type.compute || type.endpoint || type.generated) return
  const computed = type.compute(resourceData(context, instance, type.properties, properties), context.random)
  const notes = [...instance.data].map(([name, note]): [string, Term] => {
    const fresh = computed[name] ?? null
    return [name, equal(reveal(fresh), reveal(note)) ? fresh : note]
  })
  context.state.amend(instance, { data: context.sizeLimit.addData(new Map(notes)) })
}
