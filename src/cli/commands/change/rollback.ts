import type { Command } from 'commander'
import { rollbackQuestion } from '../../../client/change/questions.ts'
import { runRequestCommand } from '../../actions/request.ts'
import { type ChangeOptions, withStackArgument, waitOption, yesOption } from '../../options/options.ts'

export function declare(command: Command): void {
  withStackArgument(command, 'Cancel what runs, and go back to the last good revision.')
    .addOption(waitOption())
    .addOption(yesOption())
    .action((name: string, options: ChangeOptions) =>
      runRequestCommand(name, options, (stack) => ({
        name: 'rollback',
        question: rollbackQuestion(stack),
        mayNeedApproval: true,
        expected: { reason: 'RolledBack' },
      })),
    )
}
