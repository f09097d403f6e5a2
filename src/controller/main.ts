import { OPERATOR } from '../api/names.ts'
import { runProgram } from '../program/run-program.ts'
import { type Flags, parseFlags } from './config/flags.ts'

/** Runs the operator until SIGTERM or SIGINT, and gives the exit code. */
export function main(argv: string[]): Promise<number> {
  return runProgram<Flags>(
    {
      name: OPERATOR,
      parseFlags,
      // The Kubernetes client takes a second to load, which `--help` and an early SIGTERM should not wait for.
      serve: async (...args) => (await import('./process/run.ts')).serve(...args),
    },
    argv,
  )
}
