import type { Value } from '../../hot/value/value.ts'
import type { StoredEvent } from '../model/stack-status.ts'
import type { Properties, Schema } from './schema.ts'

/** An event, with what a reader outside the cluster needs to know of its subject. Secrets are masked. */
export interface SinkEvent extends StoredEvent {
  /** The resource's name in its template, or the stack's name. */
  readonly name: string
  readonly rootStackId: string
  /** Of the stack whose template has the resource. */
  readonly stackId: string
  /** As they are when the event is sent. Null for the stack itself, and for a resource that is gone by then. */
  readonly properties: Value
}

export interface SinkContext<C, S extends Schema> {
  readonly cloud: C
  readonly properties: Properties<S>
  readonly signal: AbortSignal
}

/** A kind of place that an environment's `event_sinks` can send a stack's events to. */
export interface EventSinkType<C = unknown, S extends Schema = Schema> {
  /** The keys of an entry, beside `type`. */
  readonly properties: S
  /** The most events that `send` takes. */
  readonly batchSize: number
  /** Events come in order. After a failure, some may come again. */
  send(context: SinkContext<C, S>, events: readonly SinkEvent[]): Promise<void>
}

/** A checked entry of `event_sinks`. */
export interface EventSink {
  readonly type: string
  /** As JSON. */
  readonly properties: string
  /** The objects that it names and that the stack itself makes, as look-ups. */
  readonly ownTargets: readonly (readonly [kind: string, name: string])[]
}
