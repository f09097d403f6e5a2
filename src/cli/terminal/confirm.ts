import { createInterface } from 'node:readline'
import { UserError } from '../../client/user-error.ts'
import type { Cluster } from '../../client/cluster/cluster.ts'
import { sanitize } from './style.ts'

type ClusterLocation = Pick<Cluster, 'context' | 'namespace'>

function withLocation({ context, namespace }: ClusterLocation, question: string): string {
  return `In context ${context}, namespace ${namespace}: ${question}`
}

export function canPrompt(): boolean {
  return process.stdin.isTTY
}

/** Asks on the terminal, naming the context and the namespace. */
export async function askYesNo(location: ClusterLocation, question: string): Promise<boolean> {
  process.stderr.write(`${sanitize(withLocation(location, question))} [y/N] `)
  const lines = createInterface({ input: process.stdin })
  const answer = await lines[Symbol.asyncIterator]().next()
  lines.close()
  return !answer.done && /^y(es)?$/i.test(answer.value.trim())
}

/** Throws UserError unless the user answers yes, or gave `--yes`. */
export async function confirm(
  location: ClusterLocation,
  { yes }: { readonly yes?: boolean },
  question: string,
): Promise<void> {
  if (yes) return
  if (!canPrompt())
    throw new UserError(`${withLocation(location, question)} There is no terminal to ask; pass --yes to go ahead.`)
  if (!(await askYesNo(location, question))) throw new UserError('nothing was done')
}
