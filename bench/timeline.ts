import type { Simulator } from '../testbed/simulator/index.ts'
import { kindOf } from './lab-comparison.ts'
import { line } from './report.ts'

/** Prints when the requests of each kind arrived during `work`, in seconds from its start. */
export async function printTimeline(simulator: Simulator, name: string, work: () => Promise<void>): Promise<void> {
  const began = performance.now()
  const elapsed = (): string => ((performance.now() - began) / 1000).toFixed(2)
  const arrivals: { kind: string; at: string }[] = []
  const stop = simulator.intercept(({ service, method, path }) => {
    arrivals.push({ kind: kindOf(`${service} ${method} /${path}`), at: elapsed() })
  })
  await work().finally(stop)
  for (const [kind, each] of Map.groupBy(arrivals, (arrival) => arrival.kind))
    line(`${name}: ${kind}`, `${each.length}, from ${each[0]?.at} to ${each.at(-1)?.at} s`)
  line(`${name}: done`, `at ${elapsed()} s`)
}
