import { createRequire } from 'node:module'
import type logUpdate from 'log-update'
import type { LiveStack } from '../../client/cluster/cluster.ts'
import { parentOf } from '../../client/paths.ts'
import { condition } from '../../client/cluster/phase.ts'
import { newEvents } from '../../client/inspect/events.ts'
import { eventLines } from './events.ts'
import { hangingIndent, terminalWidth } from './layout.ts'
import { oneLine, printLines } from './style.ts'
import { duration } from './time.ts'

const BAR_WIDTH = 24
const RESOURCES_SHOWN = 5
const TICK_MILLIS = 500

/** log-update is slow to load, and is needed only on a terminal. */
function liveRegion(): typeof logUpdate {
  return (createRequire(import.meta.url)('log-update') as { default: typeof logUpdate }).default
}

/** Prints events as plain lines. On a terminal, a panel under them shows what is in progress. */
export class Progress {
  #stack: LiveStack
  readonly #began = Date.now()
  readonly #ticker = process.stdout.isTTY ? setInterval(() => this.#render(), TICK_MILLIS) : undefined

  constructor(start: LiveStack) {
    this.#stack = start
  }

  show(stack: LiveStack): void {
    const events = newEvents(this.#stack.status.events ?? [], stack.status.events ?? [])
    const lines = events.flatMap((event) => eventLines(stack.metadata.name, event, terminalWidth()))
    const [before, now] = [blockingReason(this.#stack), blockingReason(stack)]
    this.#stack = stack
    if (!this.#ticker) return printLines(now !== undefined && now !== before ? [...lines, oneLine(now)] : lines)
    liveRegion().clear()
    printLines(lines)
    this.#render()
  }

  end(): void {
    if (!this.#ticker) return
    clearInterval(this.#ticker)
    liveRegion().clear()
    liveRegion().done()
  }

  #render(): void {
    liveRegion()(progressPanel(this.#stack, Date.now() - this.#began, terminalWidth()).join('\n'))
  }
}

/** Why a stack is not progressing, where that causes no event, such as a missing Secret. */
function blockingReason({ status }: LiveStack): string | undefined {
  const working = condition(status, 'Reconciling')
  return working && working.reason !== 'Progressing' ? `${working.reason}: ${working.message}` : undefined
}

function progressPanel(stack: LiveStack, millis: number, width: number): string[] {
  const { progress = '0/0', stackStatus = 'waiting for the operator', resources = [] } = stack.status
  const [done = 0, total = 0] = progress.split('/').map(Number)
  const filled = total > 0 ? Math.min(BAR_WIDTH, Math.max(0, Math.round((BAR_WIDTH * done) / total))) : 0
  const working = resources.filter(({ status }) => status.endsWith('_IN_PROGRESS'))
  const parents = new Set(working.map(({ path }) => parentOf(path)))
  const leaves = working.filter(({ path }) => !parents.has(path))
  const details = [
    blockingReason(stack),
    ...leaves.slice(0, RESOURCES_SHOWN).map(({ path, reason }) => (reason ? `${path}: ${reason}` : path)),
    leaves.length > RESOURCES_SHOWN ? `and ${leaves.length - RESOURCES_SHOWN} more` : undefined,
  ]
  return [
    `${'█'.repeat(filled)}${'░'.repeat(BAR_WIDTH - filled)} ${progress} ${stackStatus} ${duration(millis)}`,
    ...details.flatMap((text) => (text === undefined ? [] : hangingIndent('  ', text, width))),
  ]
}
