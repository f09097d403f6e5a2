import { setTimeout as sleep } from 'node:timers/promises'
import { COSTLY } from '../costly.ts'
import { figure, line, median } from '../report.ts'
import { type Rig, stackNamed } from '../rig.ts'
import { independentValues } from '../templates.ts'

const LAG = 'heatstack_event_loop_lag_seconds'
const LAG_BOUNDS = [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10]
const NOISY = 'noisy'

export const LEADING = ['--leader-elect', '--leader-elect-namespace=default']

/** Makes and removes a one-resource stack again and again for as long as `busy` runs. Gives the milliseconds to Ready. */
export async function smallStacksDuring(rig: Rig, busy: Promise<unknown>): Promise<number[]> {
  const run = { over: false }
  const ended = busy.finally(() => (run.over = true))
  const times: number[] = []
  do {
    const began = performance.now()
    await rig.create(stackNamed('small'), { template: { inline: independentValues(1) } })
    times.push(performance.now() - began)
    await rig.delete(stackNamed('small'))
  } while (!run.over)
  await ended
  return times
}

export function describeTimes(times: readonly number[]): string {
  return `median ${figure(median(times))} ms, slowest ${figure(Math.max(...times))} ms of ${times.length}`
}

async function lagDuring(rig: Rig, work: () => Promise<void>): Promise<string> {
  const before = await rig.operator.metrics()
  await work()
  const after = await rig.operator.metrics()
  const more = (series: string): number => after(series) - before(series)
  const bound = LAG_BOUNDS.find((le) => more(`${LAG}_bucket{le="${le}"}`) >= 0.99 * more(`${LAG}_count`))
  return `at most ${(bound ?? Infinity) * 1000} ms`
}

/** One tenant's small stack while another's costly ones are made and deleted. The operator exits if it loses its lease. */
export async function neighbours(rig: Rig): Promise<void> {
  await rig.addNamespace(NOISY)
  line('alone', describeTimes(await smallStacksDuring(rig, sleep(5000))))
  for (const [name, specs] of Object.entries(COSTLY)) {
    const reasons = new Set<string>()
    const life = async (spec: object, index: number): Promise<void> => {
      const stack = stackNamed(`costly-${index}`, NOISY)
      reasons.add(await rig.submit(stack, spec))
      await rig.delete(stack)
    }
    const lag = await lagDuring(rig, async () => {
      const times = await smallStacksDuring(rig, Promise.all(specs.map(life)))
      line(`beside ${name} (${[...reasons].join(', ')})`, describeTimes(times))
    })
    line('  event-loop lag, 99th percentile', lag)
  }
  line('peak resident (MiB)', figure(rig.operator.mebibytes('VmHWM')))
}
