import type { Command } from 'commander'
import { sendRequest } from '../../actions/request.ts'
import { type ChangeOptions, onStack, waitOption } from '../../options/options.ts'

export function declare(command: Command): void {
  onStack(command, 'Stop the running operation and undo nothing. To stop and go back, use rollback.')
    .option('--no-rollback', 'as in the openstack client; here it is the default')
    .addOption(waitOption())
    .action((name: string, options: ChangeOptions) =>
      sendRequest(name, options, { name: 'cancel', goal: { reason: 'Cancelled' } }),
    )
}
