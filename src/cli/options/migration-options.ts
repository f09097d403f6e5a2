import type { Command } from 'commander'
import { type ClusterOptions, objectName, outputOption } from './options.ts'
import type { Format } from '../../client/text/serialize.ts'

export interface MigrationOptions extends ClusterOptions {
  readonly cloud?: string
  readonly cloudSecret: string
  readonly region?: string
  readonly output: Format
}

export function withMigrationOptions(command: Command): Command {
  return command
    .option('--cloud <name>', 'the entry in clouds.yaml, both here and in the Secret')
    .option('--cloud-secret <name>', 'the Secret with clouds.yaml or OS_* variables', objectName, 'openstack')
    .option('--region <name>', 'the region, if the credentials name none or several')
    .addOption(outputOption().default('yaml'))
}
