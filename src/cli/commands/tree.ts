import type { Command } from 'commander'
import { lookAt } from '../cluster/connect.ts'
import { depthOf } from '../cluster/paths.ts'
import { depthOption, type DepthOptions, onStack, outputOption } from '../options.ts'
import { present } from '../view/present.ts'
import { treeLines } from '../view/tree.ts'

export function declare(command: Command): void {
  onStack(command, 'Show the resources as they are nested, with their states.')
    .addOption(depthOption(Infinity))
    .addOption(outputOption())
    .action(tree)
}

async function tree(name: string, options: DepthOptions): Promise<void> {
  const { resources, status } = await lookAt(name, options)
  const shown = resources.filter(({ path }) => depthOf(path) <= options.nestedDepth)
  const root = { path: name, type: '', status: status.stackStatus ?? '' }
  present(options.output, shown, (width) => treeLines(root, shown, width))
}
