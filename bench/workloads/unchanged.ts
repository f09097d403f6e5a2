import { Samples } from '../report.ts'
import { type Rig, stackNamed } from '../rig.ts'
import { scaled } from '../size.ts'
import { valueBesideGroup } from '../templates.ts'

const [SMALL, LARGE] = [100, 10_000]
/** The small stack's time is short enough for one scheduling delay to show, so each round has several. */
const REPEATS = 5

/** Changes one value beside a group that stays as it is. */
export async function unchanged(rig: Rig, rounds: number, percent: number): Promise<void> {
  const sizes = { small: SMALL, large: scaled(LARGE, percent) }
  const change = (name: string, text: string): Promise<void> => rig.update(stackNamed(name), { parameters: { text } })
  for (const [name, count] of Object.entries(sizes)) {
    await rig.create(stackNamed(name), { template: { inline: valueBesideGroup(count) } })
    // Each worker compiles the code for an update during its first one. That one also finds that the group is unchanged.
    await change(name, 'second')
  }
  const samples = new Samples()
  for (let round = 0; round < rounds * REPEATS; round++) {
    for (const [name, count] of Object.entries(sizes))
      await samples.time(`beside ${count}`, () => change(name, `round ${round}`))
  }
  samples.print()
  samples.ratio(`${sizes.large} / ${SMALL}`, `beside ${sizes.large} (s)`, `beside ${SMALL} (s)`, 'at most 3')
}
