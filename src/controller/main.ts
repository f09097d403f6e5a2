import { CommanderError } from 'commander'
import { pino } from 'pino'
import { OPERATOR } from '../api/names.ts'
import { type Flags, parseFlags } from './config/flags.ts'

/** Runs the operator until SIGTERM or SIGINT, and gives the exit code. */
export async function main(argv: string[]): Promise<number> {
  let flags: Flags
  try {
    flags = parseFlags(argv)
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode
    throw error
  }
  const log = pino({
    level: flags.logLevel,
    base: undefined,
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (level) => ({ level }) },
  })
  const stop = new AbortController()
  const onSignal = (): void => stop.abort()
  process.once('SIGTERM', onSignal).once('SIGINT', onSignal)
  try {
    // The Kubernetes client takes a second to load, which `--help` and an early SIGTERM should not wait for.
    const { serve } = await import('./process/run.ts')
    await serve(flags, log, stop.signal)
    log.info('stopped')
    return 0
  } catch (error) {
    log.fatal(`${OPERATOR} cannot run: ${error instanceof Error ? error.message : String(error)}`)
    return 1
  } finally {
    process.off('SIGTERM', onSignal).off('SIGINT', onSignal)
  }
}
