import { CommanderError } from 'commander'
import { describeProblem, TemplateError } from '../hot/core/template-error.ts'
import { UserError } from '../client/user-error.ts'
import { Exit } from './terminal/exit.ts'
import { LIST_FORMATS } from './options/view-options.ts'
import { programFor } from './program.ts'
import { printToStderr } from './terminal/style.ts'

export async function main(argv: readonly string[]): Promise<number> {
  process.stdout.on('error', exitOnBrokenPipe)
  try {
    const program = await programFor(argv)
    if (argv[0] === '__complete') await (await import('./complete.ts')).complete(program, argv.slice(1))
    else await program.parseAsync(withFollowSpelledOut(argv), { from: 'user' })
    return 0
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode
    if (error instanceof Exit) return error.code
    for (const line of errorLines(error)) printToStderr(`error: ${line}`)
    return 1
  }
}

/** In `event list`, `-f` is kubectl's short form of `--follow`, unless one of the `openstack` client's formats follows. */
function withFollowSpelledOut(argv: readonly string[]): readonly string[] {
  if (argv[argv.indexOf('event') + 1] !== 'list' || !argv.includes('event')) return argv
  const isFormat = (word: string | undefined): boolean => LIST_FORMATS.some((format) => format === word)
  return argv.map((word, index) => (word === '-f' && !isFormat(argv[index + 1]) ? '--follow' : word))
}

function errorLines(error: unknown): string[] {
  if (error instanceof TemplateError) return error.problems.map(describeProblem)
  if (error instanceof UserError) return [error.message]
  throw error
}

/** The reader may close the pipe early, as in `kubectl heat manifest ... | head`. */
function exitOnBrokenPipe(error: NodeJS.ErrnoException): void {
  if (error.code !== 'EPIPE') throw error
  process.exit(0)
}
