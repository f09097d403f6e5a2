import { type PowerState, setPowerState } from '../../client/change/power.ts'
import type { ChangeOptions } from '../options/options.ts'
import { withCluster } from './connect.ts'
import { waitWithProgress } from './wait.ts'

export function runPowerCommand(name: string, powerState: PowerState, options: ChangeOptions): Promise<void> {
  return withCluster(options, async (cluster) => {
    const before = await cluster.get(name)
    const status = await setPowerState(cluster, before, powerState)
    console.log(`${name} has spec.powerState ${powerState}`)
    if (options.wait) await waitWithProgress(cluster, before, { status })
  })
}
