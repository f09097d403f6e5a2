import { availableParallelism, cpus, totalmem } from 'node:os'
import { Rig } from './rig.ts'
import { api } from './workloads/api.ts'
import { dashboard } from './workloads/dashboard.ts'
import { fleet } from './workloads/fleet.ts'
import { group } from './workloads/group.ts'
import { LEADING, neighbours } from './workloads/neighbours.ts'
import { plugin } from './workloads/plugin.ts'
import { servers } from './workloads/servers.ts'
import { signals } from './workloads/signals.ts'
import { values } from './workloads/values.ts'

interface Workload {
  readonly needsLab?: boolean
  run(rounds: number, percent: number): Promise<void>
}

export const WORKLOADS: ReadonlyMap<string, Workload> = new Map<string, Workload>([
  ['values', { needsLab: true, run: (rounds) => Rig.run([], (rig) => values(rig, rounds)) }],
  ['servers', { needsLab: true, run: (rounds) => Rig.run([], (rig) => servers(rig, rounds)) }],
  ['api', { needsLab: true, run: (rounds, percent) => Rig.run([], (rig) => api(rig, rounds, percent)) }],
  ['group', { run: (rounds) => Rig.run([], (rig) => group(rig, rounds)) }],
  ['fleet', { run: () => Rig.run([], fleet) }],
  ['neighbours', { run: () => Rig.run(LEADING, neighbours) }],
  ['signals', { run: signals }],
  ['plugin', { run: plugin }],
  ['dashboard', { run: (rounds) => Rig.run([], (rig) => dashboard(rig, rounds)) }],
])

export async function measure(names: readonly string[], rounds: number, percent: number): Promise<void> {
  const memory = Math.round(totalmem() / 2 ** 30)
  console.log(`${availableParallelism()} cores of ${cpus()[0]?.model}, ${memory} GiB, Node ${process.versions.node}`)
  for (const name of names) {
    console.log(`\n${name}`)
    await WORKLOADS.get(name)?.run(rounds, percent)
  }
}
