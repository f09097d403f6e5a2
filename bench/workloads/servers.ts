import { setTimeout as sleep } from 'node:timers/promises'
import { Floor } from '../floor.ts'
import { LabComparison, REST_MILLIS, tally } from '../lab-comparison.ts'
import { Lab } from '../lab.ts'
import { line } from '../report.ts'
import { CLOUD, type Rig, stackNamed } from '../rig.ts'
import { scaled } from '../size.ts'
import { routedServers, SERVERS } from '../templates.ts'

const STACK = stackNamed('servers')
/** Heat takes about two minutes of each round. */
const WITH_HEAT = !process.env.BENCH_WITHOUT_HEAT

export async function servers(rig: Rig, rounds: number, percent: number): Promise<void> {
  const lab = await Lab.connect()
  await rig.addCloud(lab.cloudsYaml)
  const comparison = new LabComparison(lab)
  const { samples } = comparison
  const count = scaled(SERVERS, percent)
  const inline = routedServers(count)
  const spec = { cloud: CLOUD, template: { inline } }
  const floor = new Floor(lab.cloud)

  const reapply = async (): Promise<void> => {
    const unchanged = await lab.requestsDuring(() => rig.update(STACK, spec).then(() => sleep(REST_MILLIS)))
    samples.add('requests for the same manifest again: operator', unchanged.length)
    const changed = await comparison.step('change one parameter: operator', () =>
      rig.update(STACK, { parameters: { role: 'db' } }),
    )
    samples.add('requests for one changed parameter: operator', changed.length)
    if (process.env.BENCH_REQUESTS) line('one changed parameter', tally(changed))
  }
  if (WITH_HEAT) {
    comparison.add(
      'Heat',
      () => lab.heatCreate('bench-servers', inline),
      (path) => lab.heatDelete(path),
    )
  }
  comparison.add(
    'floor',
    () => floor.create(count),
    (built) => floor.delete(built),
  )
  comparison.add(
    'operator',
    () => rig.create(STACK, spec),
    () => rig.delete(STACK),
    reapply,
  )
  // The services load code and fill caches for their first stack.
  await floor.delete(await floor.create(count))
  await comparison.run(rounds)
  samples.print()
  for (const action of ['create', 'delete']) {
    if (WITH_HEAT) samples.ratio(`${action}: Heat / operator`, `${action}: Heat (s)`, `${action}: operator (s)`)
    samples.ratio(`${action}: operator / floor`, `${action}: operator (s)`, `${action}: floor (s)`, 'at most 1.00')
  }
  for (const peer of WITH_HEAT ? ['Heat', 'floor'] : ['floor'])
    samples.ratio(`requests: operator / ${peer}`, 'requests for both: operator', `requests for both: ${peer}`)
}
