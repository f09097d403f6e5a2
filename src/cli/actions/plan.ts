import type { Cluster, LiveStack } from '../../client/cluster/cluster.ts'
import { planChange, type PlanSeverity, severityOf } from '../../client/plan/plan-change.ts'
import type { ReadOptions } from '../options/options.ts'
import type { SpecOptions } from '../options/spec-options.ts'
import { planLines } from '../terminal/plan.ts'
import { printResult } from '../terminal/present.ts'
import { changeFromFlags } from './spec-change.ts'

/** Prints what the flags would do to a stack. `old` is undefined for a new one. */
export async function printPlan(
  cluster: Cluster,
  name: string,
  old: LiveStack | undefined,
  options: SpecOptions & ReadOptions,
): Promise<PlanSeverity> {
  const report = await planChange(cluster, name, old, await changeFromFlags(cluster, name, old, options))
  printResult(options.output, report, (width) => planLines(report, width))
  return severityOf(report)
}
