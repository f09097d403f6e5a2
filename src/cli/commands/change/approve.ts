import type { Command } from 'commander'
import { UserError } from '../../../client/user-error.ts'
import { showPlan } from '../../actions/approval.ts'
import { runRequestCommand } from '../../actions/request.ts'
import { type ChangeOptions, withStackArgument, waitOption, yesOption } from '../../options/options.ts'

export function declare(command: Command): void {
  withStackArgument(command, 'Show the plan that awaits approval, and have exactly that applied.')
    .argument('[plan]', 'the id of the plan that you have reviewed')
    .addOption(waitOption())
    .addOption(yesOption())
    .action(approve)
}

function approve(name: string, id: string | undefined, options: ChangeOptions): Promise<void> {
  return runRequestCommand(name, options, (stack) => {
    const { metadata, spec, status } = stack
    const { plan } = status
    if (!plan) throw new UserError(`${name} has no plan that awaits approval`)
    if (id !== undefined && id !== plan.id)
      throw new UserError(`the plan that awaits approval is ${plan.id}, not ${id}`)
    const question = showPlan(stack, plan)
    if (metadata.deletionTimestamp)
      return { name: 'approve', value: plan.id, question, expected: { gone: 'unless-it-fails' } }
    // The plan may be that of a rollback or a restore. Only rollbackOnFailure makes that outcome a failure.
    const expected = spec.rollbackOnFailure ? { status: 'RESTORE_COMPLETE' } : { reason: 'RolledBack' }
    return { name: 'approve', value: plan.id, question, expected }
  })
}
