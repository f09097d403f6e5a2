import type { Command } from 'commander'
import { withCluster } from '../../actions/connect.ts'
import { objectName, waitOption, withSavedCloudOptions, yesOption } from '../../options/options.ts'
import type { DeleteFlags } from '../../actions/delete.ts'

export function declare(command: Command): void {
  const more = (name: string, earlier: readonly string[] = []): string[] => [...earlier, objectName(name)]
  withSavedCloudOptions(command)
    .description('Delete stacks, live or abandoned, and their resources in the cloud.')
    .argument('<stack...>', 'the names of the stacks', more)
    .option('--force', 'delete what can be deleted, and leave the rest in the cloud')
    .addOption(waitOption())
    .addOption(yesOption())
    .action(async (names: string[], options: DeleteFlags) => {
      const { runDelete } = await import('../../actions/delete.ts')
      await withCluster(options, (cluster) => runDelete(cluster, names, options))
    })
}
