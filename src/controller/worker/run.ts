import { on } from 'node:events'
import { constants, getPriority, setPriority } from 'node:os'
import type { MessagePort } from 'node:worker_threads'
import { sampleEventLoopLag } from '../metrics/event-loop-lag.ts'
import type { FromWorker, ToWorker, WorkerData } from '../threads/messages.ts'
import { createWorkerContext } from './context.ts'
import { StackRunner } from './stack-runner.ts'

/** Does what the main thread says until it says `close`. */
export async function runWorker(port: MessagePort, data: WorkerData): Promise<void> {
  const send = (message: FromWorker): void => port.postMessage(message)
  const context = createWorkerContext(data, send)
  const runner = new StackRunner(context, send)
  // Long pauses are expected of the other workers.
  if (data.kind === 'light') sampleEventLoopLag((millis) => context.metrics.eventLoopLagged(millis))
  // On Linux this lowers the calling thread alone.
  else if (process.platform === 'linux') setPriority(Math.max(getPriority(), constants.priority.PRIORITY_BELOW_NORMAL))
  send({ kind: 'ready' })
  for await (const [message] of on(port, 'message') as AsyncIterable<[ToWorker]>) {
    if (message.kind === 'close') break
    runner.receive(message)
  }
  await runner.close()
}
