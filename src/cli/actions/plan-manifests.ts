import { Manifests } from '../../client/manifests/manifests.ts'
import { planManifests } from '../../client/manifests/plan-manifests.ts'
import { severityOf } from '../../client/plan/plan-change.ts'
import type { PlanSeverity, StackPlan } from '../../client/plan/report.ts'
import { UserError } from '../../client/user-error.ts'
import { didYouMean } from '../../hot/core/suggest.ts'
import { packSources, readManifestFiles } from '../files/manifest-files.ts'
import { failureMarkdown, planMarkdown } from '../terminal/plan-markdown.ts'
import { stackPlansLines } from '../terminal/plan-stacks.ts'
import { printResult } from '../terminal/present.ts'
import { printToStderr } from '../terminal/style.ts'
import { withCluster } from './connect.ts'
import type { PlanOptions } from './plan.ts'

/** Prints what applying the manifests would do, to all stacks or to those of one name. */
export async function printManifestsPlan(
  name: string | undefined,
  options: PlanOptions,
): Promise<PlanSeverity | 'invalid'> {
  const { output } = options
  const stacks = await plansFor(name, options).catch((error: unknown) => {
    // The comment on a pull request must not go on showing the plan of an earlier commit.
    if (output === 'markdown' && error instanceof UserError) process.stdout.write(failureMarkdown(error.message))
    throw error
  })
  if (output === 'markdown') process.stdout.write(planMarkdown(stacks))
  else printResult(output, { stacks }, (width) => stackPlansLines(stacks, width))
  const errors = stacks.flatMap((stack) =>
    stack.errors.map((error) => `error: ${stack.namespace}/${stack.name}: ${error}`),
  )
  for (const error of errors) printToStderr(error)
  if (errors.length > 0) return 'invalid'
  const severities = stacks.map(severityOf)
  const worst = (['destructive', 'unknown', 'harmless'] as const).find((severity) => severities.includes(severity))
  return worst ?? (stacks.some(changesMoreThanResources) ? 'harmless' : 'none')
}

function changesMoreThanResources({ action, inputs }: StackPlan): boolean {
  return action === 'Update' ? inputs.includes('spec.powerState') : action !== 'None'
}

async function plansFor(name: string | undefined, options: PlanOptions): Promise<readonly StackPlan[]> {
  const [files, artifacts] = [await readManifestFiles(options), await packSources(options)]
  const { stacks } = await withCluster(options, async (cluster) =>
    planManifests(cluster, new Manifests(files, cluster.namespace, artifacts), options),
  )
  // A renderer that has failed in a pipe gives no manifests, and that must not pass as a plan with no changes.
  if (stacks.length === 0) throw new UserError('the manifests have no HeatStack, and change none')
  const shown = stacks.filter((stack) => name === undefined || stack.name === name)
  if (shown.length > 0 || name === undefined) return shown
  throw new UserError(
    `the manifests have no HeatStack "${name}".${didYouMean(
      name,
      stacks.map((stack) => stack.name),
    )}`,
  )
}
