import { createInterface } from 'node:readline'
import { CliError } from './cli-error.ts'
import { inert } from './view/style.ts'

/** Throws unless a person, or `--yes`, agrees. */
export async function confirm({ yes }: { readonly yes?: boolean }, question: string): Promise<void> {
  if (yes) return
  if (!process.stdin.isTTY) throw new CliError(`${question} There is no terminal to ask; pass --yes to go ahead.`)
  process.stderr.write(`${inert(question)} [y/N] `)
  const lines = createInterface({ input: process.stdin })
  const answer = await lines[Symbol.asyncIterator]().next()
  lines.close()
  if (answer.done || !/^y(es)?$/i.test(answer.value.trim())) throw new CliError('nothing was done')
}
