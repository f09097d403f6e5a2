import { availableParallelism, cpus, totalmem } from 'node:os'
import { Rig } from './rig.ts'
import { api } from './workloads/api.ts'
import { criticalPath } from './workloads/critical-path.ts'
import { dashboard } from './workloads/dashboard.ts'
import { dependencies } from './workloads/dependencies.ts'
import { drift } from './workloads/drift.ts'
import { fleet } from './workloads/fleet.ts'
import { group } from './workloads/group.ts'
import { LEADING, neighbours } from './workloads/neighbours.ts'
import { opentofu } from './workloads/opentofu.ts'
import { output } from './workloads/output.ts'
import { plugin } from './workloads/plugin.ts'
import { servers } from './workloads/servers.ts'
import { shards } from './workloads/shards.ts'
import { signals } from './workloads/signals.ts'
import { stacks } from './workloads/stacks.ts'
import { unchanged } from './workloads/unchanged.ts'
import { values } from './workloads/values.ts'

interface Workload {
  readonly needsLab?: boolean
  /** Only for a workload that takes a size: the percent at which it runs unless it is named. */
  readonly percent?: number
  run(rounds: number, percent: number): Promise<void>
}

function sized(percent: number, work: (rig: Rig, rounds: number, percent: number) => Promise<void>): Workload {
  return { percent, run: (...args) => Rig.run([], (rig) => work(rig, ...args)) }
}

export const WORKLOADS: ReadonlyMap<string, Workload> = new Map<string, Workload>([
  ['values', { needsLab: true, run: (rounds) => Rig.run([], (rig) => values(rig, rounds, 'independent')) }],
  ['chain', { needsLab: true, run: (rounds) => Rig.run([], (rig) => values(rig, rounds, 'chain')) }],
  ['servers', { needsLab: true, ...sized(100, servers) }],
  ['opentofu', { needsLab: true, ...sized(10, opentofu) }],
  ['api', { needsLab: true, ...sized(100, api) }],
  ['group', { run: (rounds) => Rig.run([], (rig) => group(rig, rounds)) }],
  ['unchanged', sized(100, unchanged)],
  ['output', sized(100, output)],
  ['dependencies', sized(30, dependencies)],
  ['critical-path', sized(100, criticalPath)],
  ['fleet', { run: () => Rig.run([], fleet) }],
  ['stacks', sized(5, stacks)],
  ['shards', sized(5, shards)],
  ['drift', sized(5, (rig, _, percent) => drift(rig, percent))],
  ['neighbours', { run: () => Rig.run(LEADING, neighbours) }],
  ['signals', { run: signals }],
  ['plugin', { run: plugin }],
  ['dashboard', { run: (rounds) => Rig.run([], (rig) => dashboard(rig, rounds)) }],
])

/** Without `percent`, each workload has its own size. */
export async function measure(names: readonly string[], rounds: number, percent?: number): Promise<void> {
  const memory = Math.round(totalmem() / 2 ** 30)
  console.log(`${availableParallelism()} cores of ${cpus()[0]?.model}, ${memory} GiB, Node ${process.versions.node}`)
  for (const name of names) {
    const workload = WORKLOADS.get(name)
    const size = workload?.percent === undefined ? 100 : (percent ?? workload.percent)
    console.log(`\n${name}${size === 100 ? '' : `, at ${size}% of the size that its targets are for`}`)
    await workload?.run(rounds, size)
  }
}
