import { createHash } from 'node:crypto'
import type { Value } from '../../hot/value/value.ts'
import type { Instance } from '../machine/instance.ts'
import { isLeaving } from '../machine/move-records.ts'
import type { Signal } from '../model/desired-state.ts'
import { merged } from '../resource/data-patch.ts'
import type { ResourceData } from '../resource/context.ts'
import type { SignalEndpoint } from '../resource/resource-type.ts'
import { resourceData, type StoredStack } from './resource-data.ts'

/** More than can be waiting for one stack, so that none is acted on twice. */
const IDS_REMEMBERED = 256

interface SignalTarget {
  readonly instance: Instance
  readonly endpoint: SignalEndpoint
  readonly known: ResourceData
}

/** Comparing digests takes a time that says nothing about a token. */
const digest = (token: string): string => createHash('sha256').update(token).digest('hex')

/** The resources of one stack that can be called, by their tokens. */
export class SignalRouter {
  readonly #stack: StoredStack
  readonly #instances: ReadonlyMap<string, Instance>

  constructor(stack: StoredStack) {
    this.#stack = stack
    this.#instances = new Map(stack.state.all().flatMap((each) => (each.token ? [[digest(each.token), each]] : [])))
  }

  /** Whether the token's resource is on its way to another stack, which will answer for it. */
  isLeaving(token: string): boolean {
    const instance = this.#instances.get(digest(token))
    return instance !== undefined && isLeaving(this.#stack.state.record, instance)
  }

  /** Undefined for a token that opens nothing. */
  open(
    token: string,
  ): { takesSignals: boolean; check(body: Value): string | undefined; serve(): Value | undefined } | undefined {
    const target = this.#target(token)
    return (
      target && {
        takesSignals: target.endpoint.receive !== undefined,
        check: (body): string | undefined => target.endpoint.check?.(target.known, body),
        serve: (): Value | undefined => target.endpoint.serve?.(target.known),
      }
    )
  }

  /** Acts on a signal once. Its id is stored in the same record as its effect. */
  deliver(signal: Signal): void {
    const { state } = this.#stack
    const called = this.#target(signal.token)
    if (!called?.endpoint.receive || called.instance.signalIds?.includes(signal.id)) return
    const { instance, known } = called
    const { message, notes, scale } = called.endpoint.receive(known, signal.body, signal.time)
    const target = scale ? state.byId(scale.id) : instance
    if (!target || target.signalIds?.includes(signal.id)) return
    const type = this.#stack.catalogue.types.get(instance.type)
    const acts = scale !== undefined || (type?.kind === 'object' && type.signalActions !== undefined)
    const isSuspended = acts && state.record.power === 'Suspended'
    if (scale && !isSuspended) Object.assign(target, { scaled: merged(target.scaled, scale.notes), rescale: true })
    else if (notes && !scale && !isSuspended) instance.data = merged(instance.data, notes)
    target.signalIds = [...(target.signalIds ?? []), signal.id].slice(-IDS_REMEMBERED)
    state.touch(target)
    if (isSuspended) {
      const reason = `${scale ? 'Not scaling' : 'Not acting on the signal'}: the stack is suspended`
      return state.addEvent(instance.path, 'SIGNAL_IGNORED', reason, false)
    }
    const shown = state.secrets.scrub(message).slice(0, 1000)
    state.addEvent(instance.path, 'SIGNAL_COMPLETE', shown, notes !== undefined || scale !== undefined)
  }

  #target(token: string): SignalTarget | undefined {
    const instance = this.#instances.get(digest(token))
    const type = instance && this.#stack.catalogue.types.get(instance.type)
    if (!instance || instance.movedTo || !type?.endpoint) return undefined
    return { instance, endpoint: type.endpoint, known: resourceData(this.#stack, instance, type.properties) }
  }
}
