import { readFileSync } from 'node:fs'
import { Command, CommanderError } from 'commander'
import { describeProblem, TemplateError } from '../hot/problem.ts'
import { CliError } from './cli-error.ts'
import { addManifest } from './commands/manifest.ts'
import { addValidate } from './commands/validate.ts'

/** Each only declares its flags, and imports what it needs when it runs, so that the program starts fast. */
const COMMANDS = [addValidate, addManifest]

export async function main(argv: readonly string[]): Promise<number> {
  process.stdout.on('error', endIfReaderLeft)
  const program = new Command('kubectl heat')
    .description('Work with Heat templates and the HeatStacks that run them.')
    .version(packageVersion())
    .exitOverride()
  for (const add of COMMANDS) add(program)
  try {
    await program.parseAsync(argv, { from: 'user' })
    return 0
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode
    for (const line of explain(error)) console.error(`error: ${line}`)
    return 1
  }
}

function explain(error: unknown): string[] {
  if (error instanceof TemplateError) return error.problems.map(describeProblem)
  if (error instanceof CliError) return [error.message]
  throw error
}

function packageVersion(): string {
  const text = readFileSync(new URL('../../package.json', import.meta.url), 'utf8')
  return (JSON.parse(text) as { version: string }).version
}

/** As in `kubectl heat manifest ... | head`. */
function endIfReaderLeft(error: NodeJS.ErrnoException): void {
  if (error.code !== 'EPIPE') throw error
  process.exit(0)
}
