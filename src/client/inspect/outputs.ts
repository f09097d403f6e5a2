import type { Status } from '../../api/status.ts'
import type { TermDict } from '../../hot/value/value.ts'
import { masked } from '../text/masked.ts'
import type { StackDetails } from './stack-details.ts'

export interface Output {
  readonly key: string
  /** Masked. */
  readonly value: unknown
  readonly error?: string
}

export function outputsOf({ state, status }: StackDetails): Output[] {
  return outputsFrom(state?.outputs(), status)
}

/** Without `stored`, the values are those in status. */
export function outputsFrom(stored: TermDict | undefined, status: Status): Output[] {
  const values = new Map(
    stored ? [...stored].map(([key, value]) => [key, masked(value)]) : Object.entries(status.outputs ?? {}),
  )
  const errors = new Map(Object.entries(status.outputErrors ?? {}))
  const keys = new Set([...values.keys(), ...errors.keys()])
  return [...keys].map((key) => ({ key, value: values.get(key) ?? null, error: errors.get(key) }))
}
