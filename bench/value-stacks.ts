import { type Rig, stackNamed } from './rig.ts'
import { independentValues, numbered } from './templates.ts'

export const STACKS = 10_000
export const TEN_VALUES: object = { template: { inline: independentValues(10) } }
export const NAMESPACES: readonly string[] = numbered(20, (index) => `team-${`${index}`.padStart(2, '0')}`)

export async function addNamespaces(rig: Rig): Promise<void> {
  await Promise.all(NAMESPACES.map((name) => rig.addNamespace(name)))
}

/** Applies stacks of ten values at once, evenly over the namespaces, with the label `shard`. Waits until all are Ready. */
export async function createValueStacks(rig: Rig, count: number, shard = 0): Promise<void> {
  const stacks = numbered(count, (index) => ({
    ...stackNamed(`stack-${shard}-${index}`, NAMESPACES[index % NAMESPACES.length]),
    labels: { shard: `${shard}` },
  }))
  await Promise.all(stacks.map((stack) => rig.create(stack, TEN_VALUES)))
}
