import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { IMAGE_ENVIRONMENT, IMAGE_NODE_FLAGS, POD_MEMORY_MIB } from '../testbed/operator/image-settings.ts'
import { MemoryCap, residentMib } from '../testbed/process/memory-cap.ts'
import { answersOk, Daemon, freePort } from '../testbed/process/process.ts'
import { usageOf } from './processor.ts'

const PROGRAM = join(import.meta.dirname, '../bin/heatstack-operator.js')
/** V8 goes on collecting and compiling for a while after the last request. */
export const SETTLE_MILLIS = 15_000

/** The built operator under the chart's memory limit, and what Linux and its own metrics say of it. */
export class MeasuredOperator extends Daemon {
  readonly cap: MemoryCap
  readonly #url: string

  private constructor(kubeconfig: string, address: string, args: readonly string[]) {
    const flags = [`--metrics-address=${address}`, '--allow-network=127.0.0.0/8', '--log-level=warn', ...args]
    const cap = new MemoryCap(POD_MEMORY_MIB)
    super(...cap.nodeCommand([...IMAGE_NODE_FLAGS, PROGRAM, ...flags]), {
      ...IMAGE_ENVIRONMENT,
      KUBECONFIG: kubeconfig,
    })
    this.#url = `http://${address}`
    this.cap = cap
    cap.enforce(this)
  }

  static async start(kubeconfig: string, args: readonly string[] = []): Promise<MeasuredOperator> {
    const operator = new MeasuredOperator(kubeconfig, `127.0.0.1:${await freePort()}`, args)
    await operator.untilReady(() => answersOk(`${operator.#url}/readyz`))
    return operator
  }

  /** Until every stack's state has been read and its engine is running. */
  async untilLoaded(): Promise<void> {
    while ((await this.metrics())('heatstack_queue_depth{state="running"}') > 0) await sleep(500)
  }

  /** `VmHWM` is the peak. */
  mebibytes(field: 'VmRSS' | 'VmHWM'): number {
    return residentMib(this.pid, field)
  }

  processorSeconds(): number {
    return usageOf(this.pid)?.seconds ?? NaN
  }

  /** One scrape. The function gives the sum of the series that begin with a text. */
  async metrics(): Promise<(series: string) => number> {
    const lines = (await (await fetch(`${this.#url}/metrics`)).text()).split('\n')
    return (series) => {
      if (!lines.some((line) => line.includes(series))) throw new Error(`the operator has no metric ${series}`)
      const matching = lines.filter((line) => line.startsWith(series))
      return matching.reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0)
    }
  }
}
