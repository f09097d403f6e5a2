import type { Command } from 'commander'
import { fetchDetails } from '../../actions/connect.ts'
import { failedLeaves } from '../../../client/paths.ts'
import { withStackArgument } from '../../options/options.ts'
import type { ResourceRow } from '../../../engine/model/stack-status.ts'
import { type ViewOptions, withListOptions } from '../../options/view-options.ts'
import { printList } from '../../terminal/columns.ts'
import { fields } from '../../terminal/layout.ts'
import { reasonColumn, resourceColumns } from '../../terminal/resource-columns.ts'
import { oneLine, colorize } from '../../terminal/style.ts'

export function declare(command: Command): void {
  withListOptions(
    withStackArgument(command.command('list'), 'List the failed resources at every depth, the root cause first.'),
  )
    .option('--long', 'as in the openstack client; here reasons are never cut short')
    .action(list)
}

async function list(name: string, options: ViewOptions): Promise<void> {
  const { resources, status } = await fetchDetails(name, options)
  const { failure } = status
  const failed = failedLeaves(resources)
  // A rollback removes the resource that failed, and some failures have no resource.
  const fromStatus = failure && { path: failure.path, type: failure.type, reason: failure.message }
  const root = failed.find(({ path }) => path === failure?.path) ?? fromStatus
  const rows = [...(root ? [root] : []), ...failed.filter((row) => row !== root)]
  printList<Partial<ResourceRow>>(options, rows, [...resourceColumns(), reasonColumn()], (shown, width) =>
    shown.flatMap(({ path = name, ...rest }) => [
      colorize('red', oneLine(path)),
      ...fields(Object.entries(rest), width, '  '),
    ]),
  )
}
