import { extname } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { Worker } from 'node:worker_threads'
import type { Logger } from 'pino'
import type { SignalServer } from '../../signals/server.ts'
import type { Flags } from '../config/flags.ts'
import type { Address } from '../process/probes.ts'
import { serveCredentials } from '../threads/credentials-proxy.ts'
import type { ClusterConfig } from '../../kube/connection.ts'
import type { Assignment, Report } from '../process/signal-endpoint.ts'

/** The compiler rewrites the extensions of imports, and not those of URLs. */
const THREAD = new URL(`signal-main${extname(import.meta.filename)}`, import.meta.url)
/** Left alone, V8 would let a flood's short-lived objects take many times this. */
const YOUNG_MEGABYTES = 6
const RESTART_MILLIS = 1000

interface Context {
  readonly flags: Flags
  readonly config: ClusterConfig
  readonly log: Logger
}

class EndpointThread {
  /** Gives the error that ended it, if one did. */
  readonly ended: Promise<unknown>
  readonly #worker: Worker
  readonly #listening = Promise.withResolvers<void>()
  #isListening = false

  constructor(address: Address, { flags, config, log }: Context) {
    const { signalTlsCert: cert, signalTlsKey: key, namespace: namespaces, signalUrl, limits } = flags
    const loan = serveCredentials(config)
    const certificate = cert && key ? { cert, key } : undefined
    this.#worker = new Worker(THREAD, {
      name: 'signals',
      workerData: { address, certificate, namespaces, signalUrl, limits, loan } satisfies Assignment,
      transferList: [loan.port],
      resourceLimits: { maxYoungGenerationSizeMb: YOUNG_MEGABYTES },
    })
    this.#worker.on('message', (report: Report) => {
      if (report.kind === 'log') return log[report.level](report.fields, report.message)
      log.info({ port: address.port }, 'serving signals')
      this.#isListening = true
      this.#listening.resolve()
    })
    let failure: unknown
    this.#worker.on('error', (error: unknown) => (failure = error))
    this.ended = new Promise((resolve) => this.#worker.once('exit', () => resolve(failure)))
  }

  /** Throws what kept it from listening, unless the signal is aborted first. */
  async start(signal: AbortSignal): Promise<void> {
    const giveUp = (): void => void this.#worker.terminate()
    if (signal.aborted) giveUp()
    signal.addEventListener('abort', giveUp)
    const failure = await Promise.race([this.#listening.promise, this.ended])
    signal.removeEventListener('abort', giveUp)
    if (failure instanceof Error) throw failure
  }

  async close(): Promise<void> {
    if (this.#isListening) this.#worker.postMessage('close')
    else void this.#worker.terminate()
    await this.ended
  }
}

/**
 * Runs on every replica, on a thread and with a client of its own, so that callers never queue in front of reconciling.
 * If that thread dies, another takes its place and the stacks go on.
 */
export async function serveSignals(address: Address, context: Context, signal: AbortSignal): Promise<SignalServer> {
  let thread = new EndpointThread(address, context)
  await thread.start(signal)
  const closed = new AbortController()
  const over = AbortSignal.any([signal, closed.signal])
  const keepAlive = async (): Promise<void> => {
    for (let error = await thread.ended; !over.aborted; error = await thread.ended) {
      context.log.error({ err: error }, 'the signal endpoint stopped; starting it again')
      await sleep(RESTART_MILLIS, undefined, { ref: false })
      if (!over.aborted) thread = new EndpointThread(address, context)
    }
  }
  void keepAlive()
  return {
    close(): Promise<void> {
      closed.abort()
      return thread.close()
    },
  }
}
