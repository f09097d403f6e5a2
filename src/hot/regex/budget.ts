import { createContext, Script } from 'node:vm'
import { RegexError } from './error.ts'

// Only a script's time-out can stop V8 in the middle of a match. The script is this fixed text.
const script = new Script('task()')
const sandbox: { task?: () => void } = {}
createContext(sandbox)

function processorMillis(): number {
  const { user, system } = process.cpuUsage()
  return (user + system) / 1000
}

function isTimeout(error: unknown): boolean {
  return typeof error === 'object' && error !== null && 'code' in error && error.code === 'ERR_SCRIPT_EXECUTION_TIMEOUT'
}

/** Processor time for matching: so much for each match, and so much for all of them together. */
export class RegexBudget {
  readonly #each: number
  readonly #total: number
  #spent = 0

  constructor(eachMillis: number, totalMillis: number = eachMillis) {
    this.#each = eachMillis
    this.#total = totalMillis
  }

  /** The time-out counts wall time, so a task that was merely starved of the processor is run again. */
  run<T>(task: () => T): T {
    const end = Math.min(this.#spent + this.#each, this.#total)
    while (this.#spent < end) {
      const outcome = this.#attempt(task, Math.ceil(end - this.#spent))
      if (outcome) return outcome.result
    }
    throw new RegexError(`matching took more than ${end < this.#total ? this.#each : this.#total} ms`)
  }

  #attempt<T>(task: () => T, timeout: number): { result: T } | undefined {
    let outcome: { result: T } | undefined
    let start = processorMillis()
    let end: number | undefined
    sandbox.task = (): void => {
      start = processorMillis()
      outcome = { result: task() }
      end = processorMillis()
    }
    try {
      script.runInContext(sandbox, { timeout })
    } catch (error) {
      // V8's own message would quote the pattern.
      if (!isTimeout(error)) throw new RegexError('the pattern is too complex for this text')
    } finally {
      delete sandbox.task
      this.#spent += (end ?? processorMillis()) - start
    }
    return outcome
  }
}
