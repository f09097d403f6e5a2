import { setTimeout as sleep } from 'node:timers/promises'
import { Floor } from '../floor.ts'
import { Lab } from '../lab.ts'
import { idleSeconds } from '../processor.ts'
import { figure, line, Samples } from '../report.ts'
import { CLOUD, type Rig, stackNamed } from '../rig.ts'
import { routedServers } from '../templates.ts'

/** The services go on tidying for a moment after they have answered. */
const REST_MILLIS = 3000
const STACK = stackNamed('servers')

function tally(requests: readonly string[]): string {
  const kinds = Map.groupBy(requests, (request) => request.replaceAll(/[\da-f-]{32,36}/g, 'ID'))
  return [...kinds].map(([kind, { length }]) => `${length} ${kind}`).join(', ') || 'none'
}

/** Where the processor's time goes during `work`. The machine's speed varies, but its idle time shows waste in any run. */
async function profile<T>(lab: Lab, samples: Samples, name: string, work: () => Promise<T>): Promise<T> {
  const [before, idleBefore] = [lab.processorSeconds(), idleSeconds()]
  const result = await work()
  samples.add(`${name}, cores idle (s)`, idleSeconds() - idleBefore)
  const used = [...lab.processorSeconds()].map(([daemon, now]) => [daemon, now - (before.get(daemon) ?? 0)] as const)
  samples.add(
    `${name}, the cloud's CPU (s)`,
    used.reduce((sum, [, seconds]) => sum + seconds, 0),
  )
  const busy = used.filter(([, seconds]) => seconds >= 1).map(([daemon, seconds]) => `${daemon} ${figure(seconds)} s`)
  if (process.env.BENCH_REQUESTS) line(name, busy.join(', '))
  return result
}

export async function servers(rig: Rig, rounds: number): Promise<void> {
  const lab = await Lab.connect()
  await rig.addCloud(lab.cloudsYaml)
  const samples = new Samples()
  const inline = routedServers()
  const spec = { cloud: CLOUD, template: { inline } }
  const floor = new Floor(lab.cloud)

  const step = async (name: string, work: () => Promise<unknown>): Promise<string[]> => {
    await sleep(REST_MILLIS)
    return lab.requestsDuring(() => profile(lab, samples, name, () => samples.time(name, work)))
  }
  const life = async <T>(
    who: string,
    create: () => Promise<T>,
    remove: (made: T) => Promise<void>,
    between?: () => Promise<void>,
  ): Promise<void> => {
    const made = Promise.withResolvers<T>()
    const creating = await step(`create: ${who}`, () => create().then(made.resolve))
    await between?.()
    const deleting = await step(`delete: ${who}`, () => made.promise.then(remove))
    samples.add(`requests for both: ${who}`, creating.length + deleting.length)
    if (process.env.BENCH_REQUESTS) line(who, `create: ${tally(creating)}; delete: ${tally(deleting)}`)
  }
  const reapply = async (): Promise<void> => {
    const unchanged = await lab.requestsDuring(() => rig.update(STACK, spec).then(() => sleep(REST_MILLIS)))
    samples.add('requests for the same manifest again: operator', unchanged.length)
    const changed = await step('change one parameter: operator', () =>
      rig.update(STACK, { parameters: { role: 'db' } }),
    )
    samples.add('requests for one changed parameter: operator', changed.length)
    if (process.env.BENCH_REQUESTS) line('one changed parameter', tally(changed))
  }
  const contenders = [
    (): Promise<void> =>
      life(
        'Heat',
        () => lab.heatCreate('bench-servers', inline),
        (path) => lab.heatDelete(path),
      ),
    (): Promise<void> =>
      life(
        'floor',
        () => floor.create(),
        (built) => floor.delete(built),
      ),
    (): Promise<void> =>
      life(
        'operator',
        () => rig.create(STACK, spec),
        () => rig.delete(STACK),
        reapply,
      ),
  ]
  // The services load code and fill caches for their first stack.
  await floor.delete(await floor.create())
  for (let round = 0; round < rounds; round++) {
    const first = round % contenders.length
    for (const contend of [...contenders.slice(first), ...contenders.slice(0, first)]) await contend()
  }
  samples.print()
  for (const action of ['create', 'delete']) {
    samples.ratio(`${action}: Heat / operator`, `${action}: Heat (s)`, `${action}: operator (s)`)
    samples.ratio(`${action}: operator / floor`, `${action}: operator (s)`, `${action}: floor (s)`)
  }
  samples.ratio('requests: operator / Heat', 'requests for both: operator', 'requests for both: Heat')
}
