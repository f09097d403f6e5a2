import type { Command } from 'commander'
import { withCluster } from '../../actions/connect.ts'
import { withStackArgument, outputOption, waitOption, withSavedCloudOptions, yesOption } from '../../options/options.ts'
import type { AbandonFlags } from '../../actions/abandon.ts'

export function declare(command: Command): void {
  const description =
    'Delete the HeatStack, and keep its resources and its state. Prints the ids and generated values as a spec.adopt.'
  withSavedCloudOptions(withStackArgument(command, description))
    .option('--forget', "also remove the resources' markers, and destroy the state")
    .option('--output-file <file>', 'write the ids and values there instead')
    .addOption(outputOption())
    .addOption(waitOption())
    .addOption(yesOption())
    .action(async (name: string, options: AbandonFlags) => {
      const { runAbandon } = await import('../../actions/abandon.ts')
      await withCluster(options, (cluster) => runAbandon(cluster, name, options))
    })
}
