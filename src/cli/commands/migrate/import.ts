import { type Command, Option } from 'commander'
import type { ImportOptions } from '../../migration/import/import-stack.ts'
import { withMigrationOptions } from '../../options/migration-options.ts'
import { append, objectName, parameterOption } from '../../options/options.ts'

export function declare(command: Command): void {
  withMigrationOptions(command)
    .description(
      'Read a stack from Heat, and print a HeatStack that adopts it whole, and a Secret with its hidden and generated ' +
        'values. Neither this command nor applying its output changes a cloud object.',
    )
    .argument('<heat-stack>', 'the name or id of the stack in Heat')
    .option('--name <name>', "the name of the HeatStack, if not the stack's own", objectName)
    .addOption(new Option('--api', "let the stack's project go on changing it through heatstack-api").conflicts('name'))
    .addOption(parameterOption())
    .option('--parameter-file <key=file>', 'a parameter value from a file; repeat for more', append)
    .action(async (stack: string, options: ImportOptions) => {
      const { importStack } = await import('../../migration/import/import-stack.ts')
      await importStack(stack, options)
    })
}
