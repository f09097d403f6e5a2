import type { Command } from 'commander'
import { type SpecOptions, withSpecOptions } from '../../options/spec-options.ts'
import { UserError } from '../../../client/user-error.ts'
import { withCluster } from '../../actions/connect.ts'
import { objectName, outputOption, type ReadOptions, waitOption } from '../../options/options.ts'

export function declare(command: Command): void {
  withSpecOptions(command, { isUpdate: false })
    .description('Create a HeatStack from a template and every file that it needs.')
    .argument('<name>', 'the name of the HeatStack', objectName)
    .option('--dry-run', 'show the plan, and create nothing')
    .addOption(outputOption())
    .addOption(waitOption().conflicts('dryRun'))
    .action(create)
}

function create(name: string, options: SpecOptions & ReadOptions): Promise<void> {
  if (options.output && !options.dryRun) throw new UserError('--output is for the plan of --dry-run')
  return withCluster(options, async (cluster) => {
    const existing = await cluster.find(name)
    if (existing) (await import('../../../client/cluster/placeholder.ts')).refusePlaceholder(existing)
    if (existing) throw new UserError(`${name} exists already in namespace ${cluster.namespace}; use update`)
    if (options.dryRun) await (await import('../../actions/plan.ts')).printPlan(cluster, name, undefined, options)
    else await (await import('../../actions/submit.ts')).create(cluster, name, options)
  })
}
