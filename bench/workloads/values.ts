import { Lab } from '../lab.ts'
import { Samples } from '../report.ts'
import { type Rig, stackNamed } from '../rig.ts'
import { chainOfValues, independentValues } from '../templates.ts'

const COUNT = 100
/** Ours is short enough for one scheduling delay to show, so each round has several. */
const REPEATS = 5

const SHAPES = {
  chain: { inline: chainOfValues(COUNT), heat: 'Heat', target: 'at least 60' },
  independent: { inline: independentValues(COUNT), heat: 'Heat (sleeps 1 s a resource)', target: undefined },
} as const

export async function values(rig: Rig, rounds: number, shape: keyof typeof SHAPES): Promise<void> {
  const lab = await Lab.connect()
  const samples = new Samples()
  const { inline, heat, target } = SHAPES[shape]
  for (let round = 0; round < rounds; round++) {
    for (let repeat = 0; repeat < REPEATS; repeat++) {
      await samples.time('operator', () => rig.create(stackNamed(shape), { template: { inline } }))
      await rig.delete(stackNamed(shape))
    }
    await lab.heatDelete(await samples.time('Heat', () => lab.heatCreate(`bench-${shape}`, inline)))
  }
  samples.print()
  samples.ratio(`${heat} / operator`, 'Heat (s)', 'operator (s)', target)
}
