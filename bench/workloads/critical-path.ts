import { z } from 'zod'
import type { Simulator } from '../../testbed/simulator/index.ts'
import { line, Samples } from '../report.ts'
import { CLOUD, type Rig, stackNamed } from '../rig.ts'
import { scaled } from '../size.ts'
import { numbered, routedServers } from '../templates.ts'
import { printTimeline } from '../timeline.ts'

const SERVERS = 200
const CALL_MILLIS = 100
const [FASTEST_BOOT_MILLIS, SLOWEST_BOOT_MILLIS] = [20_000, 40_000]
/**
 * The network, the subnet and a port come before the slowest boot, which begins when its request arrives. After it come a
 * read of the server, the attachment and a read of the volume.
 */
const CALLS_ON_THE_PATH = 6
const STACK = stackNamed('servers')
const bootSchema = z.object({ server: z.object({ name: z.string() }) })

/** Multiples of the golden ratio cover the range evenly, in no order, and in the same way in each run. */
function bootMillisOf(index: number): number {
  const fraction = (index * ((1 + Math.sqrt(5)) / 2)) % 1
  return Math.round(SLOWEST_BOOT_MILLIS - fraction * (SLOWEST_BOOT_MILLIS - FASTEST_BOOT_MILLIS))
}

/** Gives each server the boot time for the number in its name. The result collects the times that were given. */
function varyBootTimes(simulator: Simulator): number[] {
  const given: number[] = []
  simulator.intercept(({ method, path, body }) => {
    if (method !== 'POST' || path !== 'servers') return
    const index = /server(\d+)/.exec(bootSchema.parse(body).server.name)?.[1]
    if (index === undefined) return
    simulator.timing.bootMillis = bootMillisOf(Number(index))
    given.push(simulator.timing.bootMillis)
  })
  return given
}

/** The stack of the workload `servers`, larger, on a simulator that is as slow as a real cloud and is never busy. */
export function criticalPath(rig: Rig, rounds: number, percent: number): Promise<void> {
  return rig.withSimulator({ latencyMillis: CALL_MILLIS, log: true }, async (simulator) => {
    const count = scaled(SERVERS, percent)
    const spec = { cloud: CLOUD, template: { inline: routedServers(count) } }
    const boots = varyBootTimes(simulator)
    const samples = new Samples()
    const step = (name: string, work: () => Promise<void>): Promise<void> =>
      process.env.BENCH_REQUESTS ? printTimeline(simulator, name, work) : work()
    samples.add(
      'critical path (s)',
      (Math.max(...numbered(count, bootMillisOf)) + CALLS_ON_THE_PATH * CALL_MILLIS) / 1000,
    )
    for (let round = 0; round < rounds; round++) {
      await step('create', () => samples.time('create', () => rig.create(STACK, spec)))
      if (boots.splice(0).length !== count) throw new Error('not every server was given its boot time')
      samples.add('create: requests', simulator.requests.length)
      await step('delete', () => rig.delete(STACK))
      simulator.requests.length = 0
    }
    line('sizes', `${count} servers, each with a port, a floating IP and a volume`)
    samples.print()
    samples.ratio('create / critical path', 'create (s)', 'critical path (s)', 'at most 1.03')
  })
}
