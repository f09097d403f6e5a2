import type { Flags } from '../config/flags.ts'
import type { CredentialsChannel } from './credentials-proxy.ts'
import type { MetricsSink } from '../metrics/sink.ts'

export interface Assignment {
  readonly flags: Flags
  readonly loan: CredentialsChannel
  /** The lease's, if there is one. */
  readonly deadline: SharedArrayBuffer | undefined
}

/** From the main thread. */
export type Order =
  | { readonly kind: 'take' | 'release'; readonly namespace: string; readonly name: string; readonly uid: string }
  | { readonly kind: 'stop' }

export type Reading = {
  [M in keyof MetricsSink]: { readonly method: M; readonly args: Parameters<MetricsSink[M]> }
}[keyof MetricsSink]

/** To the main thread, which alone writes the log and serves the metrics. */
export type Report = { readonly kind: 'log'; readonly line: string } | ({ readonly kind: 'meter' } & Reading)
