import type { Command } from 'commander'
import { type SpecOptions, withSpecOptions } from '../../options/spec-options.ts'
import { UserError } from '../../../client/user-error.ts'
import { withCluster } from '../../actions/connect.ts'
import { withStackArgument, outputOption, type ReadOptions, overrideOption, waitOption } from '../../options/options.ts'

export function declare(command: Command): void {
  withSpecOptions(withStackArgument(command, 'Give a stack a new template, environments or parameters.'), {
    isUpdate: true,
  })
    .option('--dry-run', 'show the plan, and change nothing')
    .addOption(outputOption())
    .addOption(overrideOption())
    .addOption(waitOption().conflicts('dryRun'))
    .option('-y, --yes', 'approve the plan if it needs that, even if it loses data')
    .action(update)
}

function update(name: string, options: SpecOptions & ReadOptions): Promise<void> {
  if (options.output && !options.dryRun) throw new UserError('--output is for the plan of --dry-run')
  return withCluster(options, async (cluster) => {
    const old = await cluster.get(name)
    if (options.dryRun) await (await import('../../actions/plan.ts')).printPlan(cluster, name, old, options)
    else await (await import('../../actions/submit.ts')).update(cluster, old, options)
  })
}
