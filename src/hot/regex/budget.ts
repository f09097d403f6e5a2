import { createContext, Script } from 'node:vm'
import { charge } from '../core/budget.ts'
import { nameLimit } from '../core/limits.ts'
import { RegexError } from './error.ts'

const sandbox: { task?: () => void } = {}
let script: Script | undefined

/** Only a script's time-out can stop V8 in the middle of a match. The script is this fixed text. */
function runTask(timeout: number): void {
  if (!script) createContext(sandbox)
  script ??= new Script('task()')
  script.runInContext(sandbox, { timeout })
}

/** Setting up the time-out costs more than most matches. */
const MATCH_STEPS = 100
const STEPS_PER_MILLI = 3000

function processorMillis(): number {
  const { user, system } = process.threadCpuUsage()
  return (user + system) / 1000
}

function isTimeout(error: unknown): boolean {
  return typeof error === 'object' && error !== null && 'code' in error && error.code === 'ERR_SCRIPT_EXECUTION_TIMEOUT'
}

/** Processor time for each match. The time also counts as work, since V8 tells nothing of its steps. */
export class RegexBudget {
  readonly #each: number
  #spent = 0

  constructor(eachMillis: number) {
    this.#each = eachMillis
  }

  /** The time-out counts wall time, so a task that was merely starved of the processor is run again. */
  run<T>(task: () => T): T {
    let outcome: { result: T } | undefined
    this.#spent = 0
    while (!outcome && this.#spent < this.#each) outcome = this.#attempt(task, Math.ceil(this.#each - this.#spent))
    charge(MATCH_STEPS + Math.floor(this.#spent) * STEPS_PER_MILLI)
    if (outcome) return outcome.result
    throw new RegexError(`matching took more than ${this.#each} ms ${nameLimit('regexMillis')}`)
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
      runTask(timeout)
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
