import { randomInt } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { pathOf, SECRETS } from '../src/kube/objects.ts'
import { installHeatApi } from '../testbed/heat-api/heat-api.ts'
import { installOnce } from '../testbed/operator/install.ts'
import { residentMib } from '../testbed/process/memory-cap.ts'
import { type Fault, type Simulator, startSimulator } from '../testbed/simulator/index.ts'
import { type ApiServer, startApi } from './api-server.ts'
import { figure, line, median } from './report.ts'
import { CLOUD, Rig, stackNamed } from './rig.ts'
import { ApiUser } from './soak/api-user.ts'
import { throttledRequests, throttleServiceAccounts } from './soak/throttling.ts'
import { groupOfValues, numbered, tenResources } from './templates.ts'

const WORKERS = { kubernetes: 7, api: 3 }
/** A user of the simulator, in another project than `CLOUD`. */
const API_USER = 'demo'
const ONE_FAULT_IN = 25
const SLOW = { oneIn: 200, millis: 20_000 }
const SAMPLE_MILLIS = 5000
/** A stack that takes longer is stuck, however busy the machine is. */
const LIFE_MILLIS = 600_000
/** The API keeps an unused Secret for two minutes, and looks for such once a minute. */
const CLEAN_UP_MILLIS = 300_000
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

class Soak {
  readonly #counts = { lives: 0, apiLives: 0, faults: 0, slow: 0 }
  readonly #rig: Rig
  readonly #simulator: Simulator
  readonly #api: ApiServer
  readonly #user: ApiUser
  readonly #until: number
  /** By the gauge's name. */
  readonly #samples = new Map<string, number[]>()

  constructor(rig: Rig, simulator: Simulator, api: ApiServer, minutes: number) {
    this.#rig = rig
    this.#simulator = simulator
    this.#api = api
    this.#user = new ApiUser(api.url, authUrlOf(simulator), API_USER)
    this.#until = Date.now() + minutes * 60_000
  }

  async run(): Promise<void> {
    const endFaults = this.#simulator.intercept(() => this.#fault())
    const cloudy = { cloud: CLOUD, template: { inline: tenResources() }, retryInterval: '5s' }
    const costly = { template: { inline: groupOfValues(2000) } }
    await Promise.all([
      ...numbered(WORKERS.kubernetes, (worker) =>
        this.#repeat(`cloud-${worker}`, 1000, (name) => this.#live(name, cloudy, { role: 'db' })),
      ),
      ...numbered(WORKERS.api, (worker) =>
        this.#repeat(`api-${worker}`, 1000, async (name) => {
          await this.#user.live(name, tenResources(), { role: 'db' })
          this.#counts.apiLives++
        }),
      ),
      this.#repeat('costly', 20_000, (name) => this.#live(name, costly, { replaced: ['1'] })),
      this.#watch(),
    ])
    endFaults()
  }

  /** Prints the figures. True if nothing grew, was left or was logged as an error, and if Kubernetes did refuse requests. */
  async report(): Promise<boolean> {
    const { lives, apiLives, faults, slow } = this.#counts
    const { refused, served } = await throttledRequests(this.#rig.cluster)
    line('stacks created, updated and deleted', `${lives + apiLives}, of which ${apiLives} through the API`)
    line("the cloud's faults, and answers after 20 s", `${faults} and ${slow}`)
    line('429s from Kubernetes', `${refused} of ${refused + served} requests`)
    line('503s from the API', `${this.#user.repeated}`)
    const isFlat = this.#stayedFlat()
    const left = await this.#leftAfterCleanUp()
    line('left in the cloud and in Secrets', left.join(', ') || 'nothing')
    const errors = [this.#rig.operator, this.#api.daemon].flatMap(
      (each) => each.logs().match(/.*"level":"error".*/g) ?? [],
    )
    line('errors in the logs', errors.slice(0, 10).join('\n') || 'none')
    return isFlat && refused > 0 && left.length + errors.length === 0
  }

  async #fault(): Promise<Fault | undefined> {
    if (randomInt(SLOW.oneIn) === 0) {
      this.#counts.slow++
      await sleep(SLOW.millis)
    }
    if (randomInt(ONE_FAULT_IN) > 0) return undefined
    this.#counts.faults++
    return FAULTS[randomInt(FAULTS.length)]
  }

  async #repeat(prefix: string, pauseMillis: number, live: (name: string) => Promise<void>): Promise<void> {
    for (let life = 0; Date.now() < this.#until; life++) {
      const name = `${prefix}-${life}`
      const stuck = Promise.withResolvers<never>()
      const timer = setTimeout(() => stuck.reject(new Error(`the stack ${name} is stuck`)), LIFE_MILLIS).unref()
      await Promise.race([live(name), stuck.promise])
      clearTimeout(timer)
      await sleep(pauseMillis)
    }
  }

  async #live(name: string, spec: object, parameters: object): Promise<void> {
    await this.#rig.create(stackNamed(name), spec)
    await this.#rig.update(stackNamed(name), { parameters })
    await this.#rig.delete(stackNamed(name))
    this.#counts.lives++
  }

  async #watch(): Promise<void> {
    for (let count = 1; Date.now() < this.#until; count++) {
      await sleep(SAMPLE_MILLIS)
      const metric = await this.#rig.operator.metrics()
      const gauges = {
        'resident (MiB)': metric('process_resident_memory_bytes') / MIB,
        'heap in use (MiB)': metric('nodejs_heap_size_used_bytes') / MIB,
        'open files': metric('process_open_fds'),
        'sockets and timers': metric('nodejs_active_resources_total'),
        "the API's resident (MiB)": residentMib(this.#api.daemon.pid, 'VmRSS'),
      }
      for (const [name, amount] of Object.entries(gauges))
        this.#samples.set(name, [...(this.#samples.get(name) ?? []), amount])
      if (count % 12 === 0) this.#simulator.expireTokens()
    }
  }

  #stayedFlat(): boolean {
    const verdicts = [...this.#samples].map(([name, samples]) => {
      const quarters = Map.groupBy(samples, (_, index) => Math.floor((4 * index) / samples.length))
      const medians = [...quarters.values()].map(median)
      line(`${name}, by quarters`, medians.map(figure).join('  '))
      return (medians[3] ?? NaN) <= (medians[1] ?? NaN) * TOLERANCE
    })
    return verdicts.every(Boolean)
  }

  async #leftAfterCleanUp(): Promise<string[]> {
    const simulator = this.#simulator
    for (const end = Date.now() + CLEAN_UP_MILLIS; ; await sleep(SAMPLE_MILLIS)) {
      // The API removes a user's unused credentials when that user makes a request.
      await this.#user.get('/stacks')
      await simulator.settled()
      const secrets = await this.#rig.client.select(pathOf(SECRETS, {}), '')
      const left = [
        ...[CLOUD.name, API_USER].flatMap((cloud) => simulator.census(cloud)).map((object) => JSON.stringify(object)),
        ...simulator.applicationCredentials().map(({ name }) => `the credential ${name}`),
        ...secrets.map(({ metadata }) => metadata.name).filter((name) => name !== CLOUD.secretRef.name),
      ]
      if (left.length === 0 || Date.now() > end) return left
    }
  }
}

function authUrlOf(simulator: Simulator): string {
  return `${simulator.url}/identity/v3`
}

async function soakOn(rig: Rig, simulator: Simulator, minutes: number): Promise<boolean> {
  const { cluster } = rig
  await rig.addCloud(simulator.cloudsYaml)
  await rig.restartOperator([], await installOnce(cluster))
  const api = await startApi(await installHeatApi({ cluster }), authUrlOf(simulator))
  try {
    await throttleServiceAccounts(cluster)
    const trial = new Soak(rig, simulator, api, minutes)
    await trial.run()
    return await trial.report()
  } catch (error) {
    for (const each of [rig.operator, api.daemon]) console.error(each.logs().slice(-4000))
    throw error
  } finally {
    await api.daemon.kill('SIGTERM')
  }
}

/** Creates, updates and deletes stacks on a faulty, slow simulator and a throttled API server. True if all went well. */
export async function soak(minutes: number): Promise<boolean> {
  const simulator = await startSimulator({ latencyMillis: 50, transitionMillis: 500, log: false })
  try {
    return await Rig.run([], (rig) => soakOn(rig, simulator, minutes))
  } finally {
    await simulator.stop()
  }
}
