import type { Command } from 'commander'
import type { Cluster } from '../../../client/cluster/cluster.ts'
import { withCluster } from '../../actions/connect.ts'
import type { ListOptions, StackRow } from '../../../client/inspect/list.ts'
import { type ViewOptions, withListOptions } from '../../options/view-options.ts'
import { choosesColumns, type Column, column, keyColumns, printList, statusColumns } from '../../terminal/columns.ts'
import { table } from '../../terminal/layout.ts'
import { note } from '../../terminal/style.ts'
import { duration } from '../../terminal/time.ts'

type Options = ViewOptions & ListOptions

export function declare(command: Command): void {
  withListOptions(command)
    .description('List stacks, abandoned ones too.')
    .option('-A, --all-namespaces', 'in every namespace')
    .option('-l, --selector <labels>', 'only those with these labels')
    .option('--nested', 'nested stacks too')
    .action((options: Options) => withCluster(options, (cluster) => list(cluster, options)))
}

function columnsFor({ allNamespaces, nested }: Options): Column<StackRow>[] {
  return [
    column('ID', ({ id }) => id),
    column(['Stack Name', 'name'], ({ name }) => name),
    column('Namespace', ({ namespace }) => namespace, { optional: !allNamespaces }),
    ...statusColumns<StackRow>('Stack Status', ({ status }) => status),
    column(['Creation Time', 'created'], ({ created }) => created),
    column(['Updated Time', 'updated'], ({ updated }) => updated),
    column('Parent', ({ parent }) => parent, { optional: !nested }),
    ...keyColumns<StackRow>(['state'], { optional: true }),
    column(['progress', 'done'], ({ progress }) => progress, { optional: true }),
    column(['drifted', 'drift'], ({ drifted }) => drifted, {
      optional: true,
      matches: ({ drifted = 0 }, wanted) => wanted.toLowerCase() === String(drifted > 0),
    }),
  ]
}

/** The column for drift is there only if a stack has some, and comes last so that no other column moves. */
function stackTable(rows: readonly StackRow[], withNamespace: boolean, width: number): string[] {
  const [from, to] = [withNamespace ? 0 : 1, rows.some(({ drifted }) => drifted) ? undefined : -1]
  const cells = rows.map(({ namespace, name, status, state, progress, created, drifted }) => {
    const age = created && duration(Date.now() - Date.parse(created))
    const drift = drifted ? `${drifted} drifted` : undefined
    return [namespace, name, status, state, progress, age, drift].slice(from, to)
  })
  return table(['NAMESPACE', 'NAME', 'STATUS', 'STATE', 'DONE', 'AGE', 'DRIFT'].slice(from, to), cells, width)
}

async function list(cluster: Cluster, options: Options): Promise<void> {
  const { allNamespaces = false, output } = options
  const { rows, notes } = await (await import('../../../client/inspect/list.ts')).listStacks(cluster, options)
  for (const message of notes) note(message)
  if (rows.length === 0 && !output && !choosesColumns(options))
    return note(`no stacks${allNamespaces ? '' : ` in namespace ${cluster.namespace}`}`)
  printList(options, rows, columnsFor(options), (shown, width) => stackTable(shown, allNamespaces, width))
}
