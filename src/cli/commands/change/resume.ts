import type { Command } from 'commander'
import { switchPower } from '../../actions/power.ts'
import { type ChangeOptions, onStack, waitOption } from '../../options/options.ts'

export function declare(command: Command): void {
  onStack(command, "Resume the stack's resources, by setting spec.powerState.")
    .addOption(waitOption())
    .action((name: string, options: ChangeOptions) => switchPower(name, 'RESUME', options))
}
