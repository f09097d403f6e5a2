import type { ChangeOptions } from '../options/options.ts'
import { withCluster } from './connect.ts'
import { sendRequest } from '../../client/cluster/requests.ts'
import { waitUntilSettled } from '../../client/cluster/wait.ts'

export function runPowerCommand(name: string, action: 'SUSPEND' | 'RESUME', options: ChangeOptions): Promise<void> {
  const powerState = action === 'SUSPEND' ? 'Suspended' : 'Running'
  return withCluster(options, async (cluster) => {
    const before = await cluster.get(name)
    if (before.spec.powerState !== powerState) await cluster.patch(before, { powerState })
    else if (before.status.stackStatus === `${action}_FAILED`) await sendRequest(cluster, before, { name: 'retry' })
    console.log(`${name} has spec.powerState ${powerState}`)
    if (options.wait) await waitUntilSettled(cluster, before, { status: `${action}_COMPLETE` })
  })
}
