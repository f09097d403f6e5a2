import { confirm } from '../terminal/confirm.ts'
import type { ChangeOptions } from '../options/options.ts'
import { sanitize } from '../terminal/style.ts'
import { sendRequest, type StackRequest } from '../../client/cluster/requests.ts'
import type { LiveStack } from '../../client/cluster/cluster.ts'
import { withCluster } from './connect.ts'
import type { ExpectedResult } from '../../client/cluster/wait.ts'
import { waitWithProgress } from './wait.ts'

export interface RequestCommand extends StackRequest {
  /** Asked before the request is sent, unless `--yes` is given. */
  readonly question?: string
  /** The operator may want its plan approved. `--yes` does not approve it, since `question` names no data. */
  readonly mayNeedApproval?: boolean
  readonly expected?: ExpectedResult
}

/** Runs a command that consists of one request to the operator. */
export function runRequestCommand(
  name: string,
  options: ChangeOptions,
  compose: RequestCommand | ((stack: LiveStack) => RequestCommand),
): Promise<void> {
  return withCluster(options, async (cluster) => {
    const before = await cluster.get(name)
    const request = typeof compose === 'function' ? compose(before) : compose
    if (request.question !== undefined) await confirm(cluster, options, request.question)
    const { result, message } = await sendRequest(cluster, before, request, options.wait)
    console.log(sanitize(`${result}: ${message}`))
    if (result !== 'Accepted') return
    if (request.mayNeedApproval)
      await (await import('./approval.ts')).handleApproval(cluster, before, { wait: options.wait })
    if (options.wait) await waitWithProgress(cluster, before, request.expected)
  })
}
