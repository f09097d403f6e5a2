import type { Command } from 'commander'
import { type SpecOptions, withSpecOptions } from '../../options/spec-options.ts'
import { Exit } from '../../terminal/exit.ts'
import { withCluster } from '../../actions/connect.ts'
import { withStackArgument, outputOption, type ReadOptions } from '../../options/options.ts'

const EXIT_CODES = { none: 0, harmless: 2, destructive: 3, unknown: 4 }

export function declare(command: Command): void {
  const description =
    'Show what create or update would do with these flags, and change nothing. Exits with 0 for no changes, ' +
    '2 for changes, 3 if any is destructive, 4 if it lacks the access to tell, and 1 on an error.'
  withSpecOptions(withStackArgument(command, description), { isUpdate: true }).addOption(outputOption()).action(plan)
}

async function plan(name: string, options: SpecOptions & ReadOptions): Promise<void> {
  const { printPlan } = await import('../../actions/plan.ts')
  const severity = await withCluster(options, async (cluster) => {
    return printPlan(cluster, name, await (options.existing ? cluster.get(name) : cluster.find(name)), options)
  })
  if (severity !== 'none') throw new Exit(EXIT_CODES[severity])
}
