import type { DataKind, ObjectName } from '../../kube/objects.ts'
import type { Flags } from '../config/flags.ts'
import type { MetricsSink } from '../metrics/sink.ts'
import type { ObjectStub, StackSummary, WatchedStack } from '../watch/watched-objects.ts'
import type { Depth } from '../watch/work-queue.ts'
import type { CredentialsChannel } from './credentials-proxy.ts'

/**
 * There is at most one worker of each kind.
 *
 * - `light` runs most stacks, and takes only input that is quick to evaluate.
 * - `heavy` runs the stacks that would hold the others up.
 * - `isolated` runs a single stack that is suspected of having killed one of the other two.
 */
export type WorkerKind = 'light' | 'heavy' | 'isolated'

export interface WorkerData {
  readonly kind: WorkerKind
  readonly flags: Flags
  readonly credentials: CredentialsChannel
  /** For a LeaseDeadline, if there is a Lease. */
  readonly leaseDeadline: SharedArrayBuffer | undefined
  /** For an ActiveStack. */
  readonly activeStack: SharedArrayBuffer
}

export type ToWorker =
  /** Start to run this stack, or take note of a change to it. */
  | { readonly kind: 'run'; readonly stack: WatchedStack }
  /** Stop the stack at its next safe point, store its state, and answer `stopped`. */
  | { readonly kind: 'stop'; readonly name: ObjectName }
  /** There may be state of this name that has no HeatStack. */
  | { readonly kind: 'check-orphan'; readonly name: ObjectName }
  | { readonly kind: 'summary'; readonly name: ObjectName; readonly summary: StackSummary | undefined }
  /** A ConfigMap or Secret has changed. There is a `stub` only if it exists and the operator made it. */
  | {
      readonly kind: 'data'
      readonly dataKind: DataKind
      readonly name: ObjectName
      readonly stub: ObjectStub | undefined
    }
  /** Every namespace that can be listed has been, so the worker has heard of all stacks. */
  | { readonly kind: 'listed' }
  /** Stop every stack, and end the thread. */
  | { readonly kind: 'close' }

export type MetricsCall = {
  [M in keyof MetricsSink]: { readonly method: M; readonly args: Parameters<MetricsSink[M]> }
}[keyof MetricsSink]

export interface WorkerUsage {
  readonly queue: Depth
  readonly heapBytes: number
}

export type FromWorker =
  | { readonly kind: 'ready' }
  | { readonly kind: 'stopped'; readonly name: ObjectName }
  /** The light worker asks for this stack to be moved to the heavy one. */
  | { readonly kind: 'heavy-stack'; readonly name: ObjectName }
  /** Only the main thread writes the log, so that lines are never mixed. */
  | { readonly kind: 'log'; readonly line: string }
  | { readonly kind: 'metrics'; readonly calls: readonly MetricsCall[] }
  | { readonly kind: 'usage'; readonly usage: WorkerUsage }
