import type { Command } from 'commander'
import type { Cluster } from '../../../client/cluster/cluster.ts'
import { withCluster } from '../../actions/connect.ts'
import type { ListOptions } from '../../../client/inspect/list.ts'
import { outputOption, type ReadOptions } from '../../options/options.ts'
import { table } from '../../terminal/layout.ts'
import { printResult } from '../../terminal/present.ts'
import { note } from '../../terminal/style.ts'
import { duration } from '../../terminal/time.ts'

type Options = ReadOptions & ListOptions

export function declare(command: Command): void {
  command
    .description('List stacks, abandoned ones too.')
    .option('-A, --all-namespaces', 'in every namespace')
    .option('-l, --selector <labels>', 'only those with these labels')
    .option('--nested', 'nested stacks too')
    .addOption(outputOption())
    .action((options: Options) => withCluster(options, (cluster) => list(cluster, options)))
}

async function list(cluster: Cluster, options: Options): Promise<void> {
  const { allNamespaces, output } = options
  const { rows, notes } = await (await import('../../../client/inspect/list.ts')).listStacks(cluster, options)
  for (const message of notes) note(message)
  if (rows.length === 0 && !output) return note(`no stacks${allNamespaces ? '' : ` in namespace ${cluster.namespace}`}`)
  const from = allNamespaces ? 0 : 1
  const cells = rows.map(({ namespace, name, status, state, progress, created }) =>
    [namespace, name, status, state, progress, created && duration(Date.now() - Date.parse(created))].slice(from),
  )
  printResult(output, rows, (width) =>
    table(['NAMESPACE', 'NAME', 'STATUS', 'STATE', 'DONE', 'AGE'].slice(from), cells, width),
  )
}
