import { setTimeout as sleep } from 'node:timers/promises'
import { Samples } from '../report.ts'
import { type Rig, stackNamed } from '../rig.ts'
import { groupOfValues } from '../templates.ts'

const [SMALL, LARGE] = [1000, 10_000]
const STACK = stackNamed('group')
const WRITTEN = 'heatstack_state_written_bytes_total'
/** A worker hands its metrics to the main thread in batches. */
const METRICS_LAG_MILLIS = 500

async function bytesWritten(rig: Rig): Promise<number> {
  await sleep(METRICS_LAG_MILLIS)
  return (await rig.operator.metrics())(WRITTEN)
}

export async function group(rig: Rig, rounds: number): Promise<void> {
  const steps = {
    create: (size: number): Promise<void> => rig.create(STACK, { template: { inline: groupOfValues(size) } }),
    'update one': (size: number): Promise<void> => rig.update(STACK, { parameters: { replaced: [`${size / 2}`] } }),
    delete: (): Promise<void> => rig.delete(STACK),
  }
  const samples = new Samples()
  // Compiling the operator's code would otherwise flatter the ratio, by slowing whichever size came first.
  for (const size of [SMALL, LARGE]) for (const step of Object.values(steps)) await step(size)
  for (let round = 0; round < rounds; round++) {
    for (const size of [SMALL, LARGE]) {
      for (const [name, step] of Object.entries(steps)) {
        const before = await bytesWritten(rig)
        await samples.time(`${name}: ${size}`, () => step(size))
        samples.add(`${name}: ${size} (KiB of state)`, ((await bytesWritten(rig)) - before) / 1024)
      }
    }
  }
  samples.print()
  for (const name of Object.keys(steps)) {
    for (const unit of ['s', 'KiB of state']) {
      samples.ratio(
        `${name}: ${LARGE} / ${SMALL} (${unit})`,
        `${name}: ${LARGE} (${unit})`,
        `${name}: ${SMALL} (${unit})`,
      )
    }
  }
}
