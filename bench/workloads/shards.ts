import { setTimeout as sleep } from 'node:timers/promises'
import { SETTLE_MILLIS } from '../operator.ts'
import { line, Samples } from '../report.ts'
import type { Rig } from '../rig.ts'
import { scaled } from '../size.ts'
import { addNamespaces, createValueStacks, NAMESPACES, STACKS } from '../value-stacks.ts'

const SHARDS = 4
const MEMORY = { 'at rest': 'VmRSS', 'at the peak': 'VmHWM' } as const

/**
 * One operator in a cluster that has a quarter of the stacks, and then a shard that selects the same quarter among all.
 * Each is measured in a new process that has loaded its stacks, so that neither has memory left over from creating them.
 */
export async function shards(rig: Rig, rounds: number, percent: number): Promise<void> {
  const each = scaled(STACKS / SHARDS, percent)
  const samples = new Samples()
  const measure = async (who: string, args: readonly string[]): Promise<void> => {
    for (let round = 0; round < rounds; round++) {
      await rig.restartOperator(args)
      await rig.operator.untilLoaded()
      await sleep(SETTLE_MILLIS)
      for (const [when, field] of Object.entries(MEMORY))
        samples.add(`${who}: resident ${when} (MiB)`, rig.operator.mebibytes(field))
    }
  }
  await addNamespaces(rig)
  await createValueStacks(rig, each)
  await measure('alone', [])
  for (let shard = 1; shard < SHARDS; shard++) await createValueStacks(rig, each, shard)
  await measure('shard', ['--selector=shard=0'])
  line('sizes', `${SHARDS} shards of ${each} stacks of 10 values, which share ${NAMESPACES.length} namespaces`)
  samples.print()
  for (const when of Object.keys(MEMORY))
    samples.ratio(
      `shard / alone, ${when}`,
      `shard: resident ${when} (MiB)`,
      `alone: resident ${when} (MiB)`,
      'at most 1.2',
    )
}
