import { Gauge, type Registry } from 'prom-client'
import { z } from 'zod'
import { CATEGORIES } from '../../engine/model/failure.ts'
import type { DriftRow, Readiness } from '../../engine/model/stack-status.ts'
import type { HeatStack } from '../../api/heat-stack.ts'

const STATES: Readonly<Record<Readiness['reason'], string>> = {
  Succeeded: 'ready',
  Progressing: 'reconciling',
  ProgressingWithRetry: 'reconciling',
  DependencyNotReady: 'reconciling',
  SourceNotReady: 'reconciling',
  WaitingForSync: 'reconciling',
  AwaitingApproval: 'waiting',
  AwaitingHook: 'waiting',
  DryRun: 'waiting',
  Paused: 'waiting',
  Invalid: 'stalled',
  Failed: 'stalled',
  Cancelled: 'stalled',
  RolledBack: 'stalled',
  CloudChanged: 'stalled',
  StateRestored: 'stalled',
  StateLost: 'stalled',
  OutputConflict: 'stalled',
  DependencyCycle: 'stalled',
}
type Situation = readonly [reason: string, state: string]
/** A wait that does not end by itself stalls the stack, and keeps its reason. */
const SITUATIONS: readonly Situation[] = [
  ...Object.entries(STATES),
  ['DependencyNotReady', 'stalled'],
  ['SourceNotReady', 'stalled'],
  ['WaitingForSync', 'stalled'],
]
const DRIFT_KINDS: readonly DriftRow['kind'][] = ['Missing', 'Changed', 'Unhealthy', 'Taken', 'Unreadable']

/** Only what is counted: parsing every list of a thousand statuses would make a scrape slow. */
const countedSchema = z.object({
  observedGeneration: z.number(),
  conditions: z.array(z.object({ type: z.string(), reason: z.string(), lastTransitionTime: z.string() })).default([]),
  failure: z.object({ category: z.string() }).optional(),
  drift: z.array(z.object({ kind: z.string() })).default([]),
})

type Counted = z.output<typeof countedSchema>

function toCounted({ status }: HeatStack): Counted {
  return countedSchema.safeParse(status).data ?? { observedGeneration: -1, conditions: [], drift: [] }
}

function situationOf({ metadata }: HeatStack, { observedGeneration, conditions }: Counted): Situation {
  const reason = conditions.find(({ type }) => type === 'Ready')?.reason
  const isStalled = conditions.some(({ type }) => type === 'Stalled')
  const fitting = observedGeneration === metadata.generation ? SITUATIONS.filter(([each]) => each === reason) : []
  return (isStalled ? fitting.at(-1) : fitting[0]) ?? ['Progressing', 'reconciling']
}

function tally(values: readonly (string | undefined)[]): (value: string) => number {
  const groups = Map.groupBy(values, (value) => value)
  return (value) => groups.get(value)?.length ?? 0
}

function longestSeconds(times: readonly (string | undefined)[], now: number): number {
  return times.reduce((longest, time) => Math.max(longest, (now - Date.parse(time ?? '')) / 1000 || 0), 0)
}

/** Counts HeatStacks by their status. Others may write that too, so only known words become labels. */
export class StackMetrics {
  readonly #stacks: Gauge
  readonly #failed: Gauge
  readonly #drifted: Gauge
  readonly #drift: Gauge
  readonly #reconciling: Gauge
  readonly #deleting: Gauge

  constructor(registry: Registry) {
    const gauge = (name: string, help: string, ...labelNames: string[]): Gauge =>
      new Gauge({ name, help, labelNames, registers: [registry] })
    this.#stacks = gauge('heatstack_stacks', 'Stacks, by the reason of their Ready condition.', 'state', 'reason')
    this.#failed = gauge('heatstack_failed_stacks', 'Stacks with a status.failure, by its category.', 'category')
    this.#drifted = gauge('heatstack_drifted_stacks', 'Stacks whose resources differ from their template.')
    this.#drift = gauge('heatstack_drifted_resources', 'Resources that are listed in a status.drift.', 'kind')
    this.#reconciling = gauge('heatstack_longest_reconciling_seconds', 'Age of the oldest Reconciling condition.')
    this.#deleting = gauge('heatstack_longest_deleting_seconds', 'Age of the oldest deletion that has not ended.')
  }

  count(stacks: readonly HeatStack[], now: number): void {
    const all = stacks.map((stack) => ({ stack, status: toCounted(stack) }))
    const situations = tally(all.map(({ stack, status }) => situationOf(stack, status).join()))
    for (const [reason, state] of SITUATIONS) this.#stacks.set({ state, reason }, situations(`${reason},${state}`))
    const categories = tally(all.map(({ status }) => status.failure?.category))
    for (const category of CATEGORIES) this.#failed.set({ category }, categories(category))
    const kinds = tally(all.flatMap(({ status }) => status.drift.map(({ kind }) => kind)))
    for (const kind of DRIFT_KINDS) this.#drift.set({ kind }, kinds(kind))
    this.#drifted.set(all.filter(({ status }) => status.drift.length > 0).length)
    const working = all.map(({ status }) => status.conditions.find(({ type }) => type === 'Reconciling'))
    this.#reconciling.set(
      longestSeconds(
        working.map((condition) => condition?.lastTransitionTime),
        now,
      ),
    )
    this.#deleting.set(
      longestSeconds(
        stacks.map(({ metadata }) => metadata.deletionTimestamp),
        now,
      ),
    )
  }
}
