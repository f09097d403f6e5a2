import { runProgram } from '../program/run-program.ts'
import { type Flags, parseFlags, PROGRAM } from './config/flags.ts'

/** Serves Heat's REST API until SIGTERM or SIGINT, and gives the exit code. */
export function main(argv: string[]): Promise<number> {
  return runProgram<Flags>(
    { name: PROGRAM, parseFlags, serve: async (...args) => (await import('./serve.ts')).serve(...args) },
    argv,
  )
}
