import type { DriftRow } from '../../engine/model/stack-status.ts'
import type { StackDetails } from './stack-details.ts'

/** A later release's status may have other kinds. */
export type Drift = Omit<DriftRow, 'kind'> & { readonly kind: string }

/** What the last comparison with the cloud found. State has the rows that did not fit in status. */
export function driftOf({ state, status }: Pick<StackDetails, 'state' | 'status'>): readonly Drift[] {
  return (status.omitted?.drift ? state?.drift() : undefined) ?? status.drift ?? []
}

/** One line, such as `web/0/server (Changed): name is "old", and should be "web"`. */
export function summariseDrift({ path, kind, properties, values, reason }: Drift): string {
  const changes = values?.map(({ property, wanted, actual }) => `${property} is "${actual}", and should be "${wanted}"`)
  const details = [...(changes ?? properties ?? []), ...(reason === undefined ? [] : [reason])]
  return `${path} (${kind})${details.length > 0 ? `: ${details.join('; ')}` : ''}`
}
