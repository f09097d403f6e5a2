import type { Command } from 'commander'
import { type SpecOptions, withSpecOptions } from '../change/flags.ts'
import { CliError } from '../cli-error.ts'
import { onCluster } from '../cluster/connect.ts'
import { objectName, outputOption, type ReadOptions, waitOption } from '../options.ts'

export function declare(command: Command): void {
  withSpecOptions(command, { revising: false })
    .description('Create a HeatStack from a template and every file that it needs.')
    .argument('<name>', 'the name of the HeatStack', objectName)
    .option('--dry-run', 'show the plan, and create nothing')
    .addOption(outputOption())
    .addOption(waitOption().conflicts('dryRun'))
    .action(create)
}

function create(name: string, options: SpecOptions & ReadOptions): Promise<void> {
  if (options.output && !options.dryRun) throw new CliError('--output is for the plan of --dry-run')
  return onCluster(options, async (cluster) => {
    const existing = await cluster.find(name)
    if (existing) (await import('../cluster/placeholder.ts')).refusePlaceholder(existing)
    if (existing) throw new CliError(`${name} exists already in namespace ${cluster.namespace}; use update`)
    if (options.dryRun) await (await import('../change/preview.ts')).preview(cluster, name, undefined, options)
    else await (await import('../change/submit.ts')).create(cluster, name, options)
  })
}
