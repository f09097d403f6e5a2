import type { Command } from 'commander'
import type { Cluster } from '../../../client/cluster/cluster.ts'
import { readResourceTree } from '../../../client/inspect/resource-tree.ts'
import { depthOf } from '../../../client/paths.ts'
import { detailsIn, withCluster } from '../../actions/connect.ts'
import { depthOption, type DepthOptions, withStackArgument, outputOption } from '../../options/options.ts'
import { printResult } from '../../terminal/present.ts'
import { treeLines } from '../../terminal/tree.ts'

type Options = DepthOptions & { readonly all?: boolean }

export function declare(command: Command): void {
  withStackArgument(command, 'Show the resources as they are nested, with their states and drift.')
    .option('--all', 'every resource; by default healthy groups are folded')
    .addOption(depthOption(Infinity))
    .addOption(outputOption())
    .action((name: string, options: Options) => withCluster(options, (cluster) => tree(cluster, name, options)))
}

async function tree(cluster: Cluster, name: string, { all, nestedDepth, output }: Options): Promise<void> {
  const details = await detailsIn(cluster, name)
  const rows = await readResourceTree(cluster, details)
  const root = { path: name, type: '', status: details.status.stackStatus ?? '' }
  const shown = rows.filter(({ path }) => depthOf(path) <= nestedDepth)
  printResult(output, shown, (width) => treeLines(root, rows, width, { fold: !all, depth: nestedDepth }))
}
