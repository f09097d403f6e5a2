import type { Batch } from '../../../engine/resource/expansion.ts'
import { integer, number, type Properties, record } from '../../../engine/resource/schema.ts'

export const batchFields = {
  max_batch_size: integer('The most members in one batch.').default(1).range({ min: 1 }),
  pause_time: number('Seconds to wait between batches.').default(0).range({ min: 0 }),
}
export const rollingFields = {
  ...batchFields,
  min_in_service: integer('How many members stay untouched at any time. Temporary ones are added to allow it.')
    .default(0)
    .range({ min: 0 }),
}

export type RollingPolicy = Properties<typeof rollingFields>

export const updatePolicy = {
  batch_create: record('Creates the group in batches, from the lowest index.', batchFields),
  rolling_update: record('Changes members in batches, from the highest index.', rollingFields),
}

export interface BatchSchedule {
  readonly batches: readonly Batch[]
  readonly temporary: readonly string[]
}

export function inBatches(names: readonly string[], policy: Properties<typeof batchFields>): BatchSchedule {
  const { max_batch_size: size, pause_time: pause } = policy
  const batches = Array.from({ length: Math.ceil(names.length / size) }, (_, index) => ({
    members: names.slice(index * size, (index + 1) * size),
    pauseMillis: pause * 1000,
  }))
  return { batches, temporary: [] }
}

/**
 * Members that are missing or failed go first, since they add capacity. `serving` includes members that the group
 * is about to lose, because those are deleted last.
 */
export function rollingBatches(
  names: readonly string[],
  serving: ReadonlySet<string>,
  policy: RollingPolicy,
  temporaryName: () => string,
): BatchSchedule {
  const toCreate = names.filter((name) => !serving.has(name))
  const toUpdate = names.filter((name) => serving.has(name)).toReversed()
  const minInService = Math.min(policy.min_in_service, names.length)
  const batches: Batch[] = []
  const temporary: string[] = []
  let capacity = serving.size
  while (toCreate.length + toUpdate.length > 0) {
    const added = toCreate.splice(0, policy.max_batch_size)
    const slots = Math.min(policy.max_batch_size - added.length, toUpdate.length)
    const changed = toUpdate.splice(0, Math.min(slots, Math.max(0, capacity - minInService)))
    const extras = Array.from({ length: slots - changed.length }, temporaryName)
    for (const name of extras) temporary.push(name)
    capacity += added.length + extras.length
    batches.push({ members: [...added, ...extras, ...changed], pauseMillis: policy.pause_time * 1000 })
  }
  return { batches, temporary }
}
