import { randomUUID } from 'node:crypto'
import { onTestFinished, vi } from 'vitest'
import { SignalRouter } from '../../../src/engine/state/signal-router.ts'
import { readState } from '../../../src/engine/state/state.ts'
import { fromPlain, toPlain } from '../../../src/hot/value/plain.ts'
import { mask } from '../../../src/hot/value/value.ts'
import { catalogue } from '../../../src/resources/catalogue.ts'
import { type Extras, Harness, type HarnessOptions, inputOf } from '../../../testbed/engine/engine.ts'

// oxlint-disable-next-line typescript/no-explicit-any -- JSON whose shape the assertions check
export type Plain = any

export const SIGNAL_URL = 'https://signals.example/shop/test'
export const ref = (name: string) => ({ get_resource: name })
export const attr = (...path: string[]) => ({ value: { get_attr: path } })
export const heat = (type: string, properties: object = {}) => ({ type: `OS::Heat::${type}`, properties })
export const inputsOf = (config: Plain) =>
  Object.fromEntries(config.inputs.map((item: Plain) => [item.name, item.value]))

/** A stack, and what its guests can do to it, without HTTP in between. */
export class Guested<C = unknown> extends Harness<C> {
  constructor(options: HarnessOptions<C> = {}) {
    super({ signalUrl: SIGNAL_URL, ...options })
    onTestFinished(() => this.stop())
  }

  get shown(): Plain {
    return toPlain(mask(this.view.outputs ?? new Map()))
  }

  start(template: object | string, extras?: Extras) {
    this.set({ input: inputOf(template, extras) })
  }

  status(path: string) {
    return this.view.resources.find((row) => row.path === path)?.status
  }

  /** The view does not change with a write, so `until` would not notice one. */
  untilStored(test: () => unknown) {
    return vi.waitUntil(test, { timeout: 300_000, interval: 10 })
  }

  untilDeadline(path: string) {
    return this.untilStored(() => this.store.documents.get(`path/${path}`)?.includes('deadline'))
  }

  async token(path: string) {
    const stored = () => readState(this.store.documents).at(path).at(-1)?.token
    await this.untilStored(stored)
    return stored()!
  }

  line(token: string) {
    const state = readState(this.store.documents)
    return new SignalRouter({ name: 'test', state, catalogue, signalUrl: SIGNAL_URL }).open(token)
  }

  /** Gives the reason if the body is refused. */
  async signal(path: string, plain: unknown = null) {
    const signal = { id: randomUUID(), token: await this.token(path), time: Date.now(), body: fromPlain(plain) }
    const refusal = this.line(signal.token)!.check(signal.body)
    if (refusal !== undefined) return refusal
    this.set({ signals: [signal] })
    await this.until(({ handledSignals }) => handledSignals.includes(signal.id))
    return undefined
  }

  async poll(server: string): Promise<Plain> {
    return toPlain(this.line(await this.token(server))?.serve() ?? null)
  }

  /** What a deployment gives its server for this action, once the stack waits for the answer. */
  async published(path: string, action: string, server = 'server'): Promise<Plain> {
    const data = () => readState(this.store.documents).at(path).at(-1)?.data
    await this.untilStored(() => data()?.get('action') === action && data()?.get('status') === 'IN_PROGRESS')
    const { deployments } = await this.poll(server)
    const token = await this.token(path)
    return deployments.find((config: Plain) => inputsOf(config).deploy_signal_id?.endsWith(token))
  }
}
