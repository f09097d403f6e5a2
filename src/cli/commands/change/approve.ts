import type { Command } from 'commander'
import { approvalOf, expectedAfterApproval, pendingPlan } from '../../../client/change/approval.ts'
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
    const plan = pendingPlan(stack, id)
    return { ...approvalOf(plan), question: showPlan(stack, plan), expected: expectedAfterApproval(stack) }
  })
}
