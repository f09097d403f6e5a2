import type { Cluster, LiveStack } from '../../client/cluster/cluster.ts'
import type { PlanSeverity } from '../../client/plan/report.ts'
import { planChange, severityOf } from '../../client/plan/plan-change.ts'
import type { PruneOptions } from '../../client/manifests/tracking.ts'
import type { Format } from '../../client/text/serialize.ts'
import type { ManifestOptions } from '../options/manifest-options.ts'
import type { SpecOptions } from '../options/spec-options.ts'
import { planLines } from '../terminal/plan.ts'
import { planMarkdown } from '../terminal/plan-markdown.ts'
import { printResult } from '../terminal/present.ts'
import { changeFromFlags } from './spec-change.ts'

export interface PlanOptions extends SpecOptions, ManifestOptions, PruneOptions {
  readonly output?: Format | 'markdown'
}

/** Prints what the flags would do to a stack. `old` is undefined for a new one. */
export async function printPlan(
  cluster: Cluster,
  name: string,
  old: LiveStack | undefined,
  options: PlanOptions,
): Promise<PlanSeverity> {
  const report = await planChange(cluster, name, old, await changeFromFlags(cluster, name, old, options))
  if (options.output === 'markdown') {
    const action = old ? (report.inputs.length === 0 && report.changes?.length === 0 ? 'None' : 'Update') : 'Create'
    process.stdout.write(planMarkdown([{ ...report, namespace: cluster.namespace, name, action, errors: [] }]))
  } else printResult(options.output, report, (width) => planLines(report, width))
  return severityOf(report)
}
