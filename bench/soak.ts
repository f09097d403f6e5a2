import { randomInt } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { STATE_LABEL } from '../src/api/names.ts'
import { pathOf, SECRETS } from '../src/kube/objects.ts'
import { type Fault, type Simulator, startSimulator } from '../testbed/simulator/index.ts'
import { figure, line, median } from './report.ts'
import { CLOUD, NAMESPACE, Rig, stackNamed } from './rig.ts'
import { groupOfValues, numbered, tenResources } from './templates.ts'

const WORKERS = 10
const ONE_FAULT_IN = 25
const SAMPLE_MILLIS = 5000
/** How far a gauge's last quarter may lie above its second. The first is the process warming up. */
const TOLERANCE = 1.2
const MIB = 2 ** 20

const FAULTS: readonly Fault[] = [
  { answer: 503 },
  { answer: 429, retryAfterSeconds: 1 },
  { answer: 500, effect: 'done' },
  { answer: 'drop' },
  { answer: 'drop', effect: 'done' },
  { answer: 504, effect: { afterMillis: 5000 } },
]

const GAUGES: Readonly<Record<string, readonly [series: string, unit: number]>> = {
  'resident (MiB)': ['process_resident_memory_bytes', MIB],
  'heap in use (MiB)': ['nodejs_heap_size_used_bytes', MIB],
  'open files': ['process_open_fds', 1],
  'sockets and timers': ['nodejs_active_resources_total', 1],
}

class Soak {
  readonly counts = { lives: 0, faults: 0 }
  readonly #rig: Rig
  readonly #simulator: Simulator
  readonly #until: number
  readonly #samples: ((series: string) => number)[] = []

  constructor(rig: Rig, simulator: Simulator, minutes: number) {
    this.#rig = rig
    this.#simulator = simulator
    this.#until = Date.now() + minutes * 60_000
  }

  async run(): Promise<void> {
    this.#simulator.intercept(() => {
      if (randomInt(ONE_FAULT_IN) > 0) return undefined
      this.counts.faults++
      return FAULTS[randomInt(FAULTS.length)]
    })
    const cloudy = { cloud: CLOUD, template: { inline: tenResources() }, retryInterval: '5s' }
    const costly = { template: { inline: groupOfValues(2000) } }
    await Promise.all([
      ...numbered(WORKERS, (worker) => this.#work(`cloud-${worker}`, cloudy, { role: 'db' }, 0)),
      this.#work('costly', costly, { replaced: ['1'] }, 10_000),
      this.#watch(),
    ])
  }

  /** Prints each gauge's median by quarters, and tells whether all stayed flat. */
  stayedFlat(): boolean {
    const quarters = [
      ...Map.groupBy(this.#samples, (_, index) => Math.floor((4 * index) / this.#samples.length)).values(),
    ]
    const verdicts = Object.entries(GAUGES).map(([name, [series, unit]]) => {
      const medians = quarters.map((samples) => median(samples.map((sample) => sample(series) / unit)))
      line(`${name}, by quarters`, medians.map(figure).join('  '))
      return (medians[3] ?? NaN) <= (medians[1] ?? NaN) * TOLERANCE
    })
    return verdicts.every(Boolean)
  }

  async #work(name: string, spec: object, parameters: object, pauseMillis: number): Promise<void> {
    for (let life = 0; Date.now() < this.#until; life++) {
      const stack = stackNamed(`${name}-${life}`)
      await this.#rig.create(stack, spec)
      await this.#rig.update(stack, { parameters })
      await this.#rig.delete(stack)
      this.counts.lives++
      await sleep(pauseMillis)
    }
  }

  async #watch(): Promise<void> {
    while (Date.now() < this.#until) {
      await sleep(SAMPLE_MILLIS)
      if (this.#samples.push(await this.#rig.operator.metrics()) % 12 === 0) this.#simulator.expireTokens()
    }
  }
}

/** Creates, updates and deletes stacks on a faulty simulator. True if nothing grew and nothing was left. */
export async function soak(minutes: number): Promise<boolean> {
  const simulator = await startSimulator({ latencyMillis: 50, transitionMillis: 500, log: false })
  try {
    return await Rig.run([], async (rig) => {
      await rig.addCloud(simulator.cloudsYaml)
      const trial = new Soak(rig, simulator, minutes)
      await trial.run()
      await simulator.settled()
      const objects = simulator.census(CLOUD.name)
      const state = await rig.client.select(pathOf(SECRETS, { namespace: NAMESPACE }), STATE_LABEL)
      line('stacks created, updated and deleted', `${trial.counts.lives}`)
      line('faults injected', `${trial.counts.faults}`)
      line('left in the cloud', objects.map((object) => JSON.stringify(object)).join(', ') || 'nothing')
      line('state Secrets left', `${state.length}`)
      return trial.stayedFlat() && objects.length + state.length === 0
    })
  } finally {
    await simulator.stop()
  }
}
