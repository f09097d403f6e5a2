import { join } from 'node:path'
import { IMAGE_ENVIRONMENT, IMAGE_NODE_FLAGS } from '../testbed/operator/image-settings.ts'
import { answersOk, Daemon, freePort } from '../testbed/process/process.ts'

const PROGRAM = join(import.meta.dirname, '../bin/heatstack-api.js')

export interface ApiServer {
  readonly daemon: Daemon
  readonly url: string
}

/** The built `heatstack-api`, for all projects. */
export async function startApi(kubeconfig: string, authUrl: string): Promise<ApiServer> {
  const address = `127.0.0.1:${await freePort()}`
  const flags = [`--address=${address}`, `--auth-url=${authUrl}`, '--all-projects', '--allow-network=127.0.0.0/8']
  // A client that polls without a pause would otherwise meet the limit, and Heat has none.
  const args = [...IMAGE_NODE_FLAGS, PROGRAM, ...flags, '--max-requests-per-second=10000', '--log-level=warn']
  const daemon = new Daemon(process.execPath, args, { ...IMAGE_ENVIRONMENT, KUBECONFIG: kubeconfig })
  await daemon.untilReady(() => answersOk(`http://${address}/readyz`))
  return { daemon, url: `http://${address}` }
}
