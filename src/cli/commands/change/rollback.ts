import type { Command } from 'commander'
import { sendRequest } from '../../actions/request.ts'
import { type ChangeOptions, onStack, waitOption, yesOption } from '../../options/options.ts'

export function declare(command: Command): void {
  onStack(command, 'Cancel what runs, and go back to the last good revision.')
    .addOption(waitOption())
    .addOption(yesOption())
    .action((name: string, options: ChangeOptions) =>
      sendRequest(name, options, ({ status }) => ({
        name: 'rollback',
        question: status.revision?.applied
          ? `Roll ${name} back, deleting what was made since its last good revision?`
          : `${name} has never completed, so a rollback deletes all that it has created. Roll back?`,
        mayNeedApproval: true,
        goal: { reason: 'RolledBack' },
      })),
    )
}
