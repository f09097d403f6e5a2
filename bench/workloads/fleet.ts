import { setTimeout as sleep } from 'node:timers/promises'
import { startSimulator } from '../../testbed/simulator/index.ts'
import { MeasuredOperator } from '../operator.ts'
import { Samples } from '../report.ts'
import { CLOUD, NAMESPACE, type Rig, stackNamed } from '../rig.ts'
import { numbered, tenResources } from '../templates.ts'

const STACKS = Number(process.env.BENCH_STACKS ?? 1000)
const IDLE_MILLIS = 30_000
/** V8 goes on collecting and compiling for a while after the last request. */
const SETTLE_MILLIS = 15_000

/** Of every HeatStack, Secret and Event. */
async function versions(rig: Rig): Promise<Set<string>> {
  const roots = ['/apis/heatstack.dev/v1', '/api/v1', '/api/v1']
  const lists = ['heatstacks', 'secrets', 'events'].map((kind, index) =>
    rig.client.select(`${roots[index]}/namespaces/${NAMESPACE}/${kind}`, ''),
  )
  return new Set((await Promise.all(lists)).flat().map(({ metadata }) => `${metadata.uid} ${metadata.resourceVersion}`))
}

async function writesDuring(rig: Rig, work: () => Promise<void>): Promise<number> {
  const before = await versions(rig)
  await work()
  return [...(await versions(rig))].filter((version) => !before.has(version)).length
}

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

/** Until every stack's state has been read and its engine is running. */
async function restart(rig: Rig, samples: Samples): Promise<void> {
  rig.operator = await samples.time('restart: until /readyz', () => MeasuredOperator.start(rig.cluster.kubeconfig))
  while ((await rig.operator.metrics())('heatstack_queue_depth{state="running"}') > 0) await sleep(500)
}

export async function fleet(rig: Rig): Promise<void> {
  const simulator = await startSimulator({ latencyMillis: 50, log: false })
  try {
    await rig.addCloud(simulator.cloudsYaml)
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
  } finally {
    await simulator.stop()
  }
}
