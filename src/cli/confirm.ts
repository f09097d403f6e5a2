import { createInterface } from 'node:readline'
import { CliError } from './cli-error.ts'
import type { Cluster } from './cluster/cluster.ts'
import { inert } from './view/style.ts'

/** Throws unless a person, or `--yes`, agrees. The question names the context and the namespace. */
export async function confirm(
  { context, namespace }: Pick<Cluster, 'context' | 'namespace'>,
  { yes }: { readonly yes?: boolean },
  subject: string,
): Promise<void> {
  if (yes) return
  const question = `In context ${context}, namespace ${namespace}: ${subject}`
  if (!process.stdin.isTTY) throw new CliError(`${question} There is no terminal to ask; pass --yes to go ahead.`)
  process.stderr.write(`${inert(question)} [y/N] `)
  const lines = createInterface({ input: process.stdin })
  const answer = await lines[Symbol.asyncIterator]().next()
  lines.close()
  if (answer.done || !/^y(es)?$/i.test(answer.value.trim())) throw new CliError('nothing was done')
}
