import { type PowerState, setPowerState } from '../../client/change/power.ts'
import type { ChangeOptions } from '../options/options.ts'
import { warn } from '../terminal/style.ts'
import { withCluster } from './connect.ts'
import { waitWithProgress } from './wait.ts'

export function runPowerCommand(name: string, powerState: PowerState, options: ChangeOptions): Promise<void> {
  return withCluster(options, async (cluster) => {
    const before = await cluster.get(name)
    const { checkManagedEdit } = await import('../../client/change/managed-edit.ts')
    const warning = checkManagedEdit(before, { ...before.spec, powerState }, options.override)
    const status = await setPowerState(cluster, before, powerState)
    if (warning !== undefined) warn(warning)
    console.log(`${name} has spec.powerState ${powerState}`)
    if (options.wait) await waitWithProgress(cluster, before, { status })
  })
}
