import { setTimeout as sleep } from 'node:timers/promises'
import type { Simulator } from '../../testbed/simulator/index.ts'
import { figure, line } from '../report.ts'
import { CLOUD, type Rig, stackNamed } from '../rig.ts'
import { scaled } from '../size.ts'
import { numbered, tenResources } from '../templates.ts'

const [STACKS, RESOURCES_PER_STACK] = [1000, 10]
/** The default interval. It is scaled with the stacks, so that as many checks fall in each second at any size. */
const INTERVAL_SECONDS = 600
/** After a restart, a stack's first check comes within this many intervals, and then one comes in each interval. */
const FIRST_ROUND_INTERVALS = 1.5
const PARTS = 10

/** The requests that arrive in each of ten equal parts of the time. */
async function countRequests(simulator: Simulator, seconds: number): Promise<number[]> {
  const counts: number[] = []
  for (let part = 0; part < PARTS; part++) {
    let count = 0
    const stop = simulator.intercept(() => void count++)
    await sleep((seconds * 1000) / PARTS)
    stop()
    counts.push(count)
  }
  return counts
}

function sum(counts: readonly number[]): number {
  return counts.reduce((total, count) => total + count, 0)
}

/** The second round after a restart is the ordinary one. The first also logs in and searches for other stacks' objects. */
export function drift(rig: Rig, percent: number): Promise<void> {
  return rig.withSimulator({ latencyMillis: 50 }, async (simulator) => {
    const [count, seconds] = [scaled(STACKS, percent), scaled(INTERVAL_SECONDS, percent)]
    const spec = { cloud: CLOUD, template: { inline: tenResources() }, drift: { interval: `${seconds}s` } }
    await Promise.all(numbered(count, (index) => rig.create(stackNamed(`stack-${index}`), spec)))
    await rig.restartOperator()
    const first = await countRequests(simulator, seconds * FIRST_ROUND_INTERVALS)
    const second = await countRequests(simulator, seconds)
    if (sum(second) === 0) throw new Error('no stack was checked for drift')
    line('sizes', `${count} stacks of ${RESOURCES_PER_STACK} resources, checked every ${seconds} s`)
    line('first round: requests', `${sum(first)}`)
    line('second round: requests', `${sum(second)}`)
    line(
      'second round: requests per 20 resources',
      figure((20 * sum(second)) / (count * RESOURCES_PER_STACK)),
      'at most 1',
    )
    line(
      'second round: % of them in the busiest tenth',
      figure((100 * Math.max(...second)) / sum(second)),
      'near 10, at full size',
    )
  })
}
