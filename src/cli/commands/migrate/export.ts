import type { Command } from 'commander'
import type { ExportOptions } from '../../migration/export/export-project.ts'
import { withMigrationOptions } from '../../options/migration-options.ts'
import { objectName } from '../../options/options.ts'

export function declare(command: Command): void {
  withMigrationOptions(command)
    .description(
      "Write a HOT template for a project's networks, routers, security groups, ports, servers, volumes, floating IPs " +
        'and load balancers, and print a HeatStack that adopts them. Nothing in the cloud changes.',
    )
    .argument('[name]', 'the name of the HeatStack', objectName, 'exported')
    .option('--template-file <file>', 'also write the template alone to this new file')
    .action(async (name: string, options: ExportOptions) => {
      const { exportProject } = await import('../../migration/export/export-project.ts')
      await exportProject(name, options)
    })
}
