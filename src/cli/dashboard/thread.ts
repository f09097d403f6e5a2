import { once } from 'node:events'
import { MessageChannel, Worker } from 'node:worker_threads'
import type { KubectlFlags } from '../../client/text/shell.ts'
import { type Answer, failure } from './session/task.ts'

/** scripts/bundle.js builds worker.ts under this name. */
const ENTRY_POINT = new URL('dashboard-worker.cjs', import.meta.url)

/** Validating or planning a large template takes seconds, in which live updates must go on. It starts on first use. */
export class DraftThread {
  readonly #flags: KubectlFlags
  #running: { readonly worker: Worker; readonly died: AbortSignal } | undefined

  constructor(flags: KubectlFlags) {
    this.#flags = flags
  }

  async run(task: string, input: unknown): Promise<Answer> {
    if (!this.#running || this.#running.died.aborted) {
      const died = new AbortController()
      const worker = new Worker(ENTRY_POINT, { workerData: this.#flags }).on('error', (error) => died.abort(error))
      this.#running = { worker, died: died.signal }
    }
    const { worker, died } = this.#running
    const { port1: answers, port2: replyTo } = new MessageChannel()
    worker.postMessage({ task, input, replyTo }, [replyTo])
    try {
      const [answer] = (await once(answers, 'message', { signal: AbortSignal.any([died]) })) as [Answer]
      return answer
    } catch {
      return failure(500, `the thread that checks templates has stopped: ${String(died.reason)}`)
    } finally {
      answers.close()
    }
  }

  async close(): Promise<void> {
    await this.#running?.worker.terminate()
  }
}
