import { UserError, Exit } from '../user-error.ts'
import { Progress } from '../../cli/terminal/progress.ts'
import { kubectl } from '../text/shell.ts'
import { printToStderr, note } from '../../cli/terminal/style.ts'
import type { Cluster, LiveStack } from './cluster.ts'
import { condition, phaseOf } from './phase.ts'

const NEEDS_PERSON = 2
const UNSEEN_MILLIS = 20_000

export interface ExpectedResult {
  /** The status that counts as success although the stack then holds, as it does after a rollback. */
  readonly status?: string
  /** The Stalled reason that does. */
  readonly reason?: string
  readonly gone?: 'unless-it-fails' | 'whatever-happens'
  /** Standard output is taken, by data for another program. */
  readonly quiet?: boolean
}

/** Shows progress from `start` on, until the stack has come to rest. Throws unless that is the goal. */
export async function waitUntilSettled(cluster: Cluster, start: LiveStack, goal: ExpectedResult = {}): Promise<void> {
  const { name } = start.metadata
  const progress = goal.quiet ? undefined : new Progress(start)
  let last = start
  let resting = false
  const doubt = setTimeout(() => {
    if (phaseOf(last) === 'unseen') note(`no operator has taken ${name} up yet; is one watching ${cluster.namespace}?`)
  }, UNSEEN_MILLIS)
  try {
    for await (last of cluster.watch(start)) {
      progress?.show(last)
      if ((resting = isAtRest(last, goal))) break
    }
  } finally {
    clearTimeout(doubt)
    progress?.end()
  }
  if (resting) return conclude(cluster, last, goal)
  if (!goal.gone) throw new UserError(`${name} has been deleted`)
  if (!goal.quiet) console.log(`${name} is gone`)
}

function isAtRest(stack: LiveStack, { gone }: ExpectedResult): boolean {
  const phase = phaseOf(stack)
  if (phase === 'unseen') return false
  const reason = condition(stack.status, 'Ready')?.reason
  if (!gone) return phase !== 'working'
  if (gone === 'whatever-happens') return reason === 'Paused'
  const failed = stack.status.stackStatus === 'DELETE_FAILED' && reason === 'ProgressingWithRetry'
  return failed || phase === 'needs-person' || phase === 'holding'
}

function conclude(cluster: Cluster, stack: LiveStack, goal: ExpectedResult): void {
  const { name } = stack.metadata
  const { stackStatus } = stack.status
  const { reason = '', message = '' } = condition(stack.status, 'Ready') ?? {}
  const phase = phaseOf(stack)
  const expected = reason === goal.reason || (phase === 'holding' && goal.status && stackStatus === goal.status)
  if (phase === 'done' || expected) return console.log(`${name} ${stackStatus ?? reason}`)
  const next = `For the ways out: ${kubectl(cluster.kubectlFlags, 'heat', 'diagnose', name)}`
  if (phase !== 'needs-person') {
    throw new UserError(`${name} ${reason === 'Invalid' ? 'is invalid' : (stackStatus ?? reason)}: ${message}\n${next}`)
  }
  printToStderr(`${name} needs a person (${reason}): ${message}\n${next}`)
  throw new Exit(NEEDS_PERSON)
}
