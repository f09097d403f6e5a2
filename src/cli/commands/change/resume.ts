import type { Command } from 'commander'
import { runPowerCommand } from '../../actions/power.ts'
import { type ChangeOptions, withStackArgument, overrideOption, waitOption } from '../../options/options.ts'

export function declare(command: Command): void {
  withStackArgument(command, "Resume the stack's resources, by setting spec.powerState.")
    .addOption(overrideOption())
    .addOption(waitOption())
    .action((name: string, options: ChangeOptions) => runPowerCommand(name, 'Running', options))
}
