import type { Command } from 'commander'
import { fetchDetails } from '../../actions/connect.ts'
import { failedLeaves } from '../../../client/paths.ts'
import { withStackArgument, outputOption, type ReadOptions } from '../../options/options.ts'
import { fields } from '../../terminal/layout.ts'
import { printResult } from '../../terminal/present.ts'
import { oneLine, colorize } from '../../terminal/style.ts'

export function declare(command: Command): void {
  withStackArgument(command.command('list'), 'List the failed resources at every depth, the root cause first.')
    .option('--long', 'as in the openstack client; here reasons are never cut short')
    .addOption(outputOption())
    .action(list)
}

async function list(name: string, options: ReadOptions): Promise<void> {
  const { resources, status } = await fetchDetails(name, options)
  const { failure } = status
  const failed = failedLeaves(resources)
  // A rollback removes the resource that failed, and some failures have no resource.
  const fromStatus = failure && { path: failure.path, type: failure.type, reason: failure.message }
  const root = failed.find(({ path }) => path === failure?.path) ?? fromStatus
  const rows = [...(root ? [root] : []), ...failed.filter((row) => row !== root)]
  printResult(options.output, rows, (width) =>
    rows.flatMap(({ path = name, ...rest }) => [
      colorize('red', oneLine(path)),
      ...fields(Object.entries(rest), width, '  '),
    ]),
  )
}
