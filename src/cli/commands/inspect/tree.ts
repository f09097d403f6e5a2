import type { Command } from 'commander'
import { fetchDetails } from '../../actions/connect.ts'
import { depthOf } from '../../../client/paths.ts'
import { depthOption, type DepthOptions, withStackArgument, outputOption } from '../../options/options.ts'
import { printResult } from '../../terminal/present.ts'
import { treeLines } from '../../terminal/tree.ts'

export function declare(command: Command): void {
  withStackArgument(command, 'Show the resources as they are nested, with their states.')
    .addOption(depthOption(Infinity))
    .addOption(outputOption())
    .action(tree)
}

async function tree(name: string, options: DepthOptions): Promise<void> {
  const { resources, status } = await fetchDetails(name, options)
  const shown = resources.filter(({ path }) => depthOf(path) <= options.nestedDepth)
  const root = { path: name, type: '', status: status.stackStatus ?? '' }
  printResult(options.output, shown, (width) => treeLines(root, shown, width))
}
