import { clusterFromKubeconfig } from '../../src/client/cluster/kubeconfig.ts'
import { readOutputs } from '../../src/client/inspect/read-outputs.ts'
import { DEFAULT_LIMITS } from '../../src/hot/core/limits.ts'
import { readStoredOutputs } from '../../src/store/read-stack.ts'
import { Samples } from '../report.ts'
import { NAMESPACE, type Rig, stackNamed } from '../rig.ts'
import { scaled } from '../size.ts'
import { valueBesideGroup } from '../templates.ts'

const [SMALL, LARGE] = [10, 10_000]
/** So many that one garbage collection does not decide a round. */
const READS_PER_ROUND = 200

type Read = (stack: string) => Promise<unknown>

async function processorMillis(read: Read, stack: string): Promise<number> {
  const before = process.cpuUsage()
  for (let repeat = 0; repeat < READS_PER_ROUND; repeat++)
    if ((await read(stack)) !== 'first') throw new Error(`the output of ${stack} was not read`)
  const { user, system } = process.cpuUsage(before)
  return (user + system) / 1000 / READS_PER_ROUND
}

/** The operator's and the plugin's code for reading an output run in this process, so that no program's start is counted. */
export async function output(rig: Rig, rounds: number, percent: number): Promise<void> {
  const large = scaled(LARGE, percent)
  const sizes = { small: SMALL, large }
  for (const [name, count] of Object.entries(sizes))
    await rig.create(stackNamed(name), { template: { inline: valueBesideGroup(count) } })
  const cluster = clusterFromKubeconfig({ kubeconfig: rig.cluster.kubeconfig, namespace: NAMESPACE })
  const readers: Record<string, Read> = {
    stackOutputRef: async (name) =>
      (await readStoredOutputs(rig.client, stackNamed(name), DEFAULT_LIMITS))?.get('text'),
    'output show': async (name) => (await readOutputs(cluster, name)).outputs[0]?.value,
  }
  const samples = new Samples()
  const label = (reader: string, count: number): string => `${reader}: ${count} (ms of CPU)`
  try {
    for (const [reader, read] of Object.entries(readers)) {
      // The first reads compile the code.
      for (const name of Object.keys(sizes)) await processorMillis(read, name)
      for (let round = 0; round < rounds; round++)
        for (const [name, count] of Object.entries(sizes))
          samples.add(label(reader, count), await processorMillis(read, name))
    }
  } finally {
    await cluster.client.close()
  }
  samples.print()
  for (const reader of Object.keys(readers))
    samples.ratio(`${reader}: ${large} / ${SMALL}`, label(reader, large), label(reader, SMALL), 'at most 3')
}
