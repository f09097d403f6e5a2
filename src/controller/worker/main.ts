import { on } from 'node:events'
import { type MessagePort, parentPort, workerData } from 'node:worker_threads'
import { type Logger, pino } from 'pino'
import { createDependencies } from './context.ts'
import { KubeClient } from '../../kube/client.ts'
import { proxiedConfig } from '../threads/credentials-proxy.ts'
import { LeaseDeadline } from '../lease/lease-deadline.ts'
import type { MetricsSink } from '../metrics/sink.ts'
import { Operator, type OperatorOptions } from '../dispatch/dispatcher.ts'
import { FairScheduler } from '../scheduling/fair-scheduler.ts'
import type { Assignment, Order, Reading, Report } from '../threads/messages.ts'

/** Its writes are large, and the API server is shared too. */
const CONCURRENCY = { total: 4, perNamespace: 3 }

function logThrough(port: MessagePort, level: string): Logger {
  const options = {
    level,
    base: undefined,
    timestamp: false,
    formatters: { level: (label: string) => ({ level: label }) },
  }
  return pino(options, { write: (line): void => port.postMessage({ kind: 'log', line } satisfies Report) })
}

function meterThrough(port: MessagePort): MetricsSink {
  const pass = (reading: Reading): void => port.postMessage({ kind: 'meter', ...reading } satisfies Report)
  return {
    operationEnded: (...args): void => pass({ method: 'operationEnded', args }),
    stateWritten: (...args): void => pass({ method: 'stateWritten', args }),
    reconcileFailed: (...args): void => pass({ method: 'reconcileFailed', args }),
    requestsPending: (...args): void => pass({ method: 'requestsPending', args }),
    requestEnded: (...args): void => pass({ method: 'requestEnded', args }),
  }
}

/** Watches one namespace, and runs those of its stacks that it has been given. */
class NamespaceOperator {
  readonly uids = new Set<string>()
  readonly operator: Operator
  readonly #closed = new AbortController()

  constructor(options: Omit<OperatorOptions, 'namespaces'>, namespace: string) {
    this.operator = new Operator({ ...options, namespaces: [namespace], only: this.uids })
    void this.operator.start(this.#closed.signal)
  }

  close(): Promise<void> {
    this.#closed.abort()
    return this.operator.stop()
  }
}

async function run(port: MessagePort, { flags, loan, deadline: memory }: Assignment): Promise<void> {
  const deadline = memory && new LeaseDeadline(memory)
  const mayAct = (): boolean => !deadline || deadline.millisLeft > 0
  const client = new KubeClient(proxiedConfig(loan), mayAct, CONCURRENCY)
  const [log, meter] = [logThrough(port, flags.logLevel), meterThrough(port)]
  const options = createDependencies(flags, { client, mayAct, log, meter, scheduler: new FairScheduler() })
  const wings = new Map<string, NamespaceOperator>()
  for await (const [order] of on(port, 'message') as AsyncIterable<[Order]>) {
    if (order.kind === 'stop') break
    const { kind, uid, namespace, name } = order
    const wing = wings.get(namespace) ?? new NamespaceOperator(options, namespace)
    if (kind === 'take') wing.uids.add(uid)
    else wing.uids.delete(uid)
    wings.set(namespace, wing)
    wing.operator.wake({ namespace, name })
    if (wing.uids.size === 0 && wings.delete(namespace)) await wing.close()
  }
  await Promise.all([...wings.values()].map((wing) => wing.close()))
  // In a worker this ends only the thread, and its connections with it.
  process.exit()
}

if (parentPort) await run(parentPort, workerData as Assignment)
