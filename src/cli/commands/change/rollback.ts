import type { Command } from 'commander'
import { runRequestCommand } from '../../actions/request.ts'
import { type ChangeOptions, withStackArgument, waitOption, yesOption } from '../../options/options.ts'

export function declare(command: Command): void {
  withStackArgument(command, 'Cancel what runs, and go back to the last good revision.')
    .addOption(waitOption())
    .addOption(yesOption())
    .action((name: string, options: ChangeOptions) =>
      runRequestCommand(name, options, ({ status }) => ({
        name: 'rollback',
        question: status.revision?.applied
          ? `Roll ${name} back, deleting what was made since its last good revision?`
          : `${name} has never completed, so a rollback deletes all that it has created. Roll back?`,
        mayNeedApproval: true,
        expected: { reason: 'RolledBack' },
      })),
    )
}
