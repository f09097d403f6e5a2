import { confirm } from '../terminal/confirm.ts'
import type { ChangeOptions } from '../options/options.ts'
import { inert } from '../terminal/style.ts'
import { ask, type Request } from '../../client/cluster/requests.ts'
import type { LiveStack } from '../../client/cluster/cluster.ts'
import { onCluster } from './connect.ts'
import { waitUntilSettled, type Goal } from '../../client/cluster/wait.ts'

export interface RequestCommand extends Request {
  /** Asked first, unless `--yes`. */
  readonly question?: string
  /** The operator may want its plan approved. `--yes` answers only `question`, which names no data. */
  readonly mayNeedApproval?: boolean
  readonly goal?: Goal
}

/** All of a command that is one request. */
export function sendRequest(
  name: string,
  options: ChangeOptions,
  compose: RequestCommand | ((stack: LiveStack) => RequestCommand),
): Promise<void> {
  return onCluster(options, async (cluster) => {
    const before = await cluster.get(name)
    const request = typeof compose === 'function' ? compose(before) : compose
    if (request.question !== undefined) await confirm(cluster, options, request.question)
    const { result, message } = await ask(cluster, before, request, options.wait)
    console.log(inert(`${result}: ${message}`))
    if (result !== 'Accepted') return
    if (request.mayNeedApproval)
      await (await import('./approval.ts')).handleApproval(cluster, before, { wait: options.wait })
    if (options.wait) await waitUntilSettled(cluster, before, request.goal)
  })
}
