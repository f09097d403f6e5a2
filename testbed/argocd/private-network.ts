import { join } from 'node:path'
import { Daemon } from '../process/process.ts'
import { relay } from './relay.ts'

export interface PrivateNetwork {
  /** For the Unix sockets that cross the namespace's boundary. */
  readonly folder: string
  /** The ports on the machine's loopback that the program may connect to. */
  readonly ports: readonly number[]
}

/** Starts a program in a Linux network namespace of its own, so that nothing can reach the ports that it opens. */
export async function startInPrivateNetwork(
  { folder, ports }: PrivateNetwork,
  command: readonly string[],
  env: NodeJS.ProcessEnv,
): Promise<Daemon> {
  const relays = await Promise.all(
    ports.map((port) => relay({ path: join(folder, `${port}.socket`) }, { host: '127.0.0.1', port })),
  )
  const namespaces = ['--dev-bind', '/', '/', '--unshare-net', '--unshare-pid', '--die-with-parent']
  const main = [process.execPath, join(import.meta.dirname, 'private-network-main.ts'), folder, ports.join()]
  const daemon = new Daemon('bwrap', [...namespaces, ...main, ...command], env)
  void daemon.exited.then(() => relays.map((server) => server.close()))
  return daemon
}
