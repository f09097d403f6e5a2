import { Lab } from '../lab.ts'
import { Samples } from '../report.ts'
import { type Rig, stackNamed } from '../rig.ts'
import { chainOfValues, independentValues } from '../templates.ts'

const COUNT = 100
/** Ours is short enough for one scheduling delay to show, so each round has several. */
const REPEATS = 5

export async function values(rig: Rig, rounds: number): Promise<void> {
  const lab = await Lab.connect()
  const samples = new Samples()
  const shapes = { independent: independentValues(COUNT), chain: chainOfValues(COUNT) }
  for (let round = 0; round < rounds; round++) {
    for (const [shape, inline] of Object.entries(shapes)) {
      for (let repeat = 0; repeat < REPEATS; repeat++) {
        await samples.time(`${shape}: operator`, () => rig.create(stackNamed(shape), { template: { inline } }))
        await rig.delete(stackNamed(shape))
      }
      await lab.heatDelete(await samples.time(`${shape}: Heat`, () => lab.heatCreate(`bench-${shape}`, inline)))
    }
  }
  samples.print()
  samples.ratio(
    'independent: Heat (sleeps 1 s a resource) / operator',
    'independent: Heat (s)',
    'independent: operator (s)',
  )
  samples.ratio('chain: Heat / operator', 'chain: Heat (s)', 'chain: operator (s)', 'at least 60')
}
