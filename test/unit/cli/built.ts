import { demand } from '../../../testbed/process/on-demand.ts'
import { run, type RunOptions } from '../../../testbed/process/process.ts'
import { BUNDLED_PLUGIN } from '../../../testbed/process/programs.ts'

let built: Promise<string | undefined> | undefined

/** The path of the plugin as it is shipped. */
export const builtPlugin = async () => (await (built ??= demand(BUNDLED_PLUGIN)))!

export async function runPlugin(args: readonly string[], options?: RunOptions) {
  // Where a machine sets this variable, Node reads every certificate at each start, which takes as long as the command.
  const env = { NODE_EXTRA_CA_CERTS: undefined, ...options?.env }
  return run(process.execPath, [await builtPlugin(), ...args], { ...options, env })
}
