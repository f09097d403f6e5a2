import { setTimeout as sleep } from 'node:timers/promises'
import { SETTLE_MILLIS } from '../operator.ts'
import { line, Samples } from '../report.ts'
import { type Rig, stackNamed } from '../rig.ts'
import { scaled } from '../size.ts'
import { addNamespaces, createValueStacks, NAMESPACES, STACKS, TEN_VALUES } from '../value-stacks.ts'
import { writesDuring } from '../writes.ts'

/** The API server lists stacks in order, so this name in the last namespace comes after all others. */
const NEW_STACK = 'with-work'
const TARGETS = {
  'create: until all are Ready (s)': 'at most 268, on 2 cores',
  'create: peak resident (MiB)': 'at most 512',
  'restart: until a new stack is Ready (s)': 'at most 5',
  'restart: objects written for the other stacks': '0',
  'restart: peak resident (MiB)': 'at most 512',
}

/** The new stack is applied as the process starts. */
async function restart(rig: Rig, samples: Samples, round: number): Promise<void> {
  const stack = stackNamed(`${NEW_STACK}-${round}`, NAMESPACES.at(-1))
  await Promise.all([
    samples.time('restart: until a new stack is Ready', () => rig.create(stack, TEN_VALUES)),
    samples.time('restart: until every stack has been looked at', async () => {
      await rig.restartOperator()
      await rig.operator.untilLoaded()
    }),
  ])
  await recordMemory(rig, samples, 'restart')
}

async function recordMemory(rig: Rig, samples: Samples, when: string): Promise<void> {
  await sleep(SETTLE_MILLIS)
  samples.add(`${when}: peak resident (MiB)`, rig.operator.mebibytes('VmHWM'))
  samples.add(`${when}: resident at rest (MiB)`, rig.operator.mebibytes('VmRSS'))
}

/** Many small stacks in one process. They are created once, and the process is restarted in each round. */
export async function stacks(rig: Rig, rounds: number, percent: number): Promise<void> {
  const count = scaled(STACKS, percent)
  const samples = new Samples()
  await addNamespaces(rig)
  await samples.time('create: until all are Ready', () => createValueStacks(rig, count))
  samples.add("create: the operator's processor time (s)", rig.operator.processorSeconds())
  await recordMemory(rig, samples, 'create')
  for (let round = 0; round < rounds; round++) {
    // Before the count begins, since a stack's first drift check writes its result.
    await rig.operator.kill('SIGTERM')
    const written = await writesDuring(rig, () => restart(rig, samples, round), NEW_STACK)
    samples.add('restart: objects written for the other stacks', written)
  }
  line('sizes', `${count} stacks of 10 values in ${NAMESPACES.length} namespaces`)
  samples.print(TARGETS)
}
