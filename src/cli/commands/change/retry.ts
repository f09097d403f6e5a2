import type { Command } from 'commander'
import { runRequestCommand } from '../../actions/request.ts'
import { type ChangeOptions, withStackArgument, waitOption } from '../../options/options.ts'

export function declare(command: Command): void {
  withStackArgument(command, 'Read all sources again, and go on from where the stack stopped.')
    .addOption(waitOption())
    .action((name: string, options: ChangeOptions) =>
      runRequestCommand(name, options, ({ metadata }) => ({
        name: 'retry',
        expected: metadata.deletionTimestamp ? { gone: 'unless-it-fails' } : {},
      })),
    )
}
