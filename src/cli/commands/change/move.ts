import type { Command } from 'commander'
import type { MoveFlags } from '../../actions/move.ts'
import { append, namespaceName, objectName, yesOption } from '../../options/options.ts'

export function declare(command: Command): void {
  command
    .description(
      'Take stacks, with their state and generated values, to another namespace or cluster. ' +
        'Nothing in the cloud changes but markers. If it is interrupted, run it again.',
    )
    .argument(
      '<stack...>',
      'the HeatStacks; name those that depend on each other together',
      (name, earlier?: string[]) => append(objectName(name), earlier),
    )
    .option('--to-namespace <name>', 'the new namespace; by default one of the same name', namespaceName)
    .option('--to-context <name>', 'the kubeconfig context of the new cluster')
    .option('--to-kubeconfig <file>', 'the kubeconfig of the new cluster, if it is another')
    .option('--dry-run', 'check, say what would be done, and change nothing')
    .addOption(yesOption())
    .action(async (names: string[], options: MoveFlags) =>
      (await import('../../actions/move.ts')).runMove(names, options),
    )
}
