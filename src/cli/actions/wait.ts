import type { Cluster, LiveStack } from '../../client/cluster/cluster.ts'
import { condition, phaseOf } from '../../client/cluster/phase.ts'
import { type ExpectedResult, type WaitResult, waitUntilSettled } from '../../client/cluster/wait.ts'
import { kubectl } from '../../client/text/shell.ts'
import { UserError } from '../../client/user-error.ts'
import { Exit } from '../terminal/exit.ts'
import { Progress } from '../terminal/progress.ts'
import { note, printToStderr } from '../terminal/style.ts'

const NEEDS_PERSON = 2
const UNOBSERVED_MILLIS = 20_000

/**
 * `--wait`: shows progress from `start` on, until the stack has settled. Throws unless the result is the expected one.
 * `quiet` is for a command whose standard output is data for another program.
 */
export async function waitWithProgress(
  cluster: Cluster,
  start: LiveStack,
  expected: ExpectedResult = {},
  { quiet = false } = {},
): Promise<void> {
  const { name } = start.metadata
  const progress = quiet ? undefined : new Progress(start)
  let latest = start
  const reminder = setTimeout(() => {
    if (phaseOf(latest) === 'unobserved')
      note(`no operator has taken ${name} up yet; is one watching ${cluster.namespace}?`)
  }, UNOBSERVED_MILLIS)
  const onChange = (stack: LiveStack): void => {
    latest = stack
    progress?.show(stack)
  }
  const result = await waitUntilSettled(cluster, start, { expected, onChange }).finally(() => {
    clearTimeout(reminder)
    progress?.end()
  })
  if (result.kind !== 'deleted') return report(cluster, result)
  if (!expected.gone) throw new UserError(`${name} has been deleted`)
  if (!quiet) console.log(`${name} is gone`)
}

function report(cluster: Cluster, { kind, stack }: Exclude<WaitResult, { kind: 'deleted' }>): void {
  const { name } = stack.metadata
  const { stackStatus } = stack.status
  const { reason = '', message = '' } = condition(stack.status, 'Ready') ?? {}
  if (kind === 'succeeded') return console.log(`${name} ${stackStatus ?? reason}`)
  const next = `For the ways out: ${kubectl(cluster.kubectlFlags, 'heat', 'diagnose', name)}`
  if (kind === 'failed') {
    throw new UserError(`${name} ${reason === 'Invalid' ? 'is invalid' : (stackStatus ?? reason)}: ${message}\n${next}`)
  }
  printToStderr(`${name} needs a person (${reason}): ${message}\n${next}`)
  throw new Exit(NEEDS_PERSON)
}
