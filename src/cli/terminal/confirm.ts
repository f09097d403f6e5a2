import { createInterface } from 'node:readline'
import { UserError } from '../../client/user-error.ts'
import type { Cluster } from '../../client/cluster/cluster.ts'
import { inert } from './style.ts'

type Place = Pick<Cluster, 'context' | 'namespace'>

function located({ context, namespace }: Place, question: string): string {
  return `In context ${context}, namespace ${namespace}: ${question}`
}

export function canAsk(): boolean {
  return process.stdin.isTTY
}

/** Asks on the terminal, naming the context and the namespace. */
export async function agrees(place: Place, question: string): Promise<boolean> {
  process.stderr.write(`${inert(located(place, question))} [y/N] `)
  const lines = createInterface({ input: process.stdin })
  const answer = await lines[Symbol.asyncIterator]().next()
  lines.close()
  return !answer.done && /^y(es)?$/i.test(answer.value.trim())
}

/** Throws unless a person, or `--yes`, agrees. */
export async function confirm(place: Place, { yes }: { readonly yes?: boolean }, question: string): Promise<void> {
  if (yes) return
  if (!canAsk()) throw new UserError(`${located(place, question)} There is no terminal to ask; pass --yes to go ahead.`)
  if (!(await agrees(place, question))) throw new UserError('nothing was done')
}
