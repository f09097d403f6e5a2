import { type Command, InvalidArgumentError } from 'commander'
import { withCluster } from '../actions/connect.ts'
import { type ClusterOptions, wholeNumber } from '../options/options.ts'

const HIGHEST_PORT = 65_535

export function declare(command: Command): void {
  command
    .description('Serve a web console on loopback, with your own rights, until Ctrl-C. With -n it lists one namespace.')
    .option('--port <number>', 'the port on 127.0.0.1; by default a free one', portNumber)
    .action(serve)
}

function portNumber(value: string): number {
  if (wholeNumber(value) > HIGHEST_PORT) throw new InvalidArgumentError(`A port is at most ${HIGHEST_PORT}.`)
  return Number(value)
}

async function serve({ port = 0, ...flags }: ClusterOptions & { readonly port?: number }): Promise<void> {
  const { startDashboard } = await import('../dashboard/server.ts')
  await withCluster(flags, async (cluster) => {
    const stopped = new Promise((resolve) => process.once('SIGINT', resolve).once('SIGTERM', resolve))
    const dashboard = await startDashboard(cluster, flags, port)
    console.log(`The dashboard is at ${dashboard.url}`)
    await stopped
    await dashboard.stop()
  })
}
