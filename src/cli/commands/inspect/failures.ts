import type { Command } from 'commander'
import { lookAt } from '../../actions/connect.ts'
import { failedLeaves } from '../../../client/paths.ts'
import { onStack, outputOption, type ReadOptions } from '../../options/options.ts'
import { fields } from '../../terminal/layout.ts'
import { present } from '../../terminal/present.ts'
import { oneLine, paint } from '../../terminal/style.ts'

export function declare(command: Command): void {
  onStack(command.command('list'), 'List the failed resources at every depth, the root cause first.')
    .option('--long', 'as in the openstack client; here reasons are never cut short')
    .addOption(outputOption())
    .action(list)
}

async function list(name: string, options: ReadOptions): Promise<void> {
  const { resources, status } = await lookAt(name, options)
  const { failure } = status
  const failed = failedLeaves(resources)
  // A rollback removes the resource that failed, and some failures have no resource.
  const remembered = failure && { path: failure.path, type: failure.type, reason: failure.message }
  const root = failed.find(({ path }) => path === failure?.path) ?? remembered
  const rows = [...(root ? [root] : []), ...failed.filter((row) => row !== root)]
  present(options.output, rows, (width) =>
    rows.flatMap(({ path = name, ...rest }) => [
      paint('red', oneLine(path)),
      ...fields(Object.entries(rest), width, '  '),
    ]),
  )
}
