import type { Cluster, LiveStack } from '../../client/cluster/cluster.ts'
import { prepareSpecChange, type SpecChange } from '../../client/spec/spec-change.ts'
import { loadLocalInput } from '../files/load.ts'
import type { SpecOptions } from '../options/spec-options.ts'

/** The change that the flags, and the files that they name, ask for. `old` is undefined for a new stack. */
export async function changeFromFlags(
  cluster: Cluster,
  name: string,
  old: LiveStack | undefined,
  options: SpecOptions,
): Promise<SpecChange> {
  return prepareSpecChange(cluster, name, old, await loadLocalInput(options, 'portable'), options)
}
