import type { Command } from 'commander'
import { sendRequest } from '../../actions/request.ts'
import { type ChangeOptions, onStack, waitOption } from '../../options/options.ts'

export function declare(command: Command): void {
  onStack(command, 'Read all sources again, and go on from where the stack stopped.')
    .addOption(waitOption())
    .action((name: string, options: ChangeOptions) =>
      sendRequest(name, options, ({ metadata }) => ({
        name: 'retry',
        goal: metadata.deletionTimestamp ? { gone: 'unless-it-fails' } : {},
      })),
    )
}
