import { setTimeout as sleep } from 'node:timers/promises'
import { MeasuredOperator, SETTLE_MILLIS } from '../operator.ts'
import { Samples } from '../report.ts'
import { CLOUD, type Rig, stackNamed } from '../rig.ts'
import { numbered, tenResources } from '../templates.ts'
import { writesDuring } from '../writes.ts'

const STACKS = Number(process.env.BENCH_STACKS ?? 1000)
const IDLE_MILLIS = 30_000

async function idle(rig: Rig, samples: Samples, when: string): Promise<void> {
  await sleep(SETTLE_MILLIS)
  const writes = await writesDuring(rig, async () => {
    const before = rig.operator.processorSeconds()
    await sleep(IDLE_MILLIS)
    samples.add(`idle ${when}: % of a core`, ((rig.operator.processorSeconds() - before) / IDLE_MILLIS) * 100_000)
  })
  samples.add(`idle ${when}: objects written`, writes)
  samples.add(`idle ${when}: resident (MiB)`, rig.operator.mebibytes('VmRSS'))
  samples.add(`peak ${when}: resident (MiB)`, rig.operator.mebibytes('VmHWM'))
}

async function restart(rig: Rig, samples: Samples): Promise<void> {
  rig.operator = await samples.time('restart: until /readyz', () => MeasuredOperator.start(rig.cluster.kubeconfig))
  await rig.operator.untilLoaded()
}

export function fleet(rig: Rig): Promise<void> {
  return rig.withSimulator({ latencyMillis: 50 }, async (simulator) => {
    const samples = new Samples()
    const spec = { cloud: CLOUD, template: { inline: tenResources() }, drift: { interval: '1h' } }
    await samples.time(`create ${STACKS} stacks at once`, () =>
      Promise.all(numbered(STACKS, (index) => rig.create(stackNamed(`stack-${index}`), spec))),
    )
    samples.add('objects in the cloud', simulator.census(CLOUD.name).length)
    samples.add("the operator's processor time (s)", rig.operator.processorSeconds())
    await idle(rig, samples, 'after creating')
    const rewritten = await writesDuring(rig, async () => {
      await rig.operator.kill('SIGTERM')
      await samples.time('restart: until every stack is loaded', () => restart(rig, samples))
      await idle(rig, samples, 'after the restart')
    })
    samples.add('restart: objects written', rewritten)
    samples.print()
  })
}
