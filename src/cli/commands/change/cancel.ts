import type { Command } from 'commander'
import { runRequestCommand } from '../../actions/request.ts'
import { type ChangeOptions, withStackArgument, waitOption } from '../../options/options.ts'

export function declare(command: Command): void {
  withStackArgument(command, 'Stop the running operation and undo nothing. To stop and go back, use rollback.')
    .option('--no-rollback', 'as in the openstack client; here it is the default')
    .addOption(waitOption())
    .action((name: string, options: ChangeOptions) =>
      runRequestCommand(name, options, { name: 'cancel', expected: { reason: 'Cancelled' } }),
    )
}
