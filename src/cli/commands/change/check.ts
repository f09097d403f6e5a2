import type { Command } from 'commander'
import { Exit } from '../../terminal/exit.ts'
import { detailsIn, withCluster } from '../../actions/connect.ts'
import { sendRequest } from '../../../client/cluster/requests.ts'
import { type ChangeOptions, withStackArgument, outputOption, type ReadOptions } from '../../options/options.ts'
import { printResult } from '../../terminal/present.ts'
import { driftTable } from '../../terminal/sections.ts'

const DRIFTED = 2

export function declare(command: Command): void {
  withStackArgument(command, 'Compare the stack with the cloud now, and change nothing. Exits with 2 if they differ.')
    .option('--wait', 'wait for the result however long it takes, not just a minute')
    .addOption(outputOption())
    .action(check)
}

async function check(name: string, options: ReadOptions & ChangeOptions): Promise<void> {
  const drift = await withCluster(options, async (cluster) => {
    const { stack } = await sendRequest(cluster, await cluster.get(name), { name: 'check' }, options.wait)
    const { drift: published = [], omitted } = stack.status
    const state = omitted?.drift ? (await detailsIn(cluster, name)).state : undefined
    return state?.drift() ?? published
  })
  printResult(options.output, drift, (width) =>
    drift.length > 0 ? driftTable(drift, width) : [`${name} matches the cloud`],
  )
  if (drift.length > 0) throw new Exit(DRIFTED)
}
