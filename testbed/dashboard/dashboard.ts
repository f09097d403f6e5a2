import { Daemon } from '../process/process.ts'

export interface RunningDashboard {
  readonly daemon: Daemon
  /** With the token, and a slash at the end. */
  readonly url: string
}

/** `plugin` is the path of a built `kubectl-heat`. */
export async function startDashboard(plugin: string, kubeconfig: string, ...args: string[]): Promise<RunningDashboard> {
  const daemon = new Daemon(process.execPath, [plugin, 'dashboard', `--kubeconfig=${kubeconfig}`, ...args])
  const printed = (): string | undefined => /http:\S+(?=\n)/.exec(daemon.logs())?.[0]
  await daemon.untilReady(async () => printed() !== undefined)
  return { daemon, url: printed()! }
}
