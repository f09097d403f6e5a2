import { getCACertificates } from 'node:tls'
import { CommanderError } from 'commander'
import { type Logger, pino } from 'pino'
import { ProxySettings } from '../openstack/http/proxy-settings.ts'

export interface Program<Flags> {
  readonly name: string
  /** Throws CommanderError, after printing it. */
  parseFlags(argv: readonly string[]): Flags
  /** Resolves once `stop` has been aborted and the program has wound down. */
  serve(flags: Flags, log: Logger, stop: AbortSignal): Promise<void>
}

export function createLogger(level: string): Logger {
  return pino({
    level,
    base: undefined,
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (name) => ({ level: name }) },
  })
}

/** A mistake in these would otherwise only show in each stack's status. */
function checkConnectionVariables(log: Logger): void {
  new ProxySettings().check()
  const file = process.env.NODE_EXTRA_CA_CERTS
  if (file && getCACertificates('extra').length === 0)
    log.error({ file }, 'the CA bundle that NODE_EXTRA_CA_CERTS names cannot be read, or has no PEM certificate')
}

/** Runs a server until SIGTERM or SIGINT, and gives the exit code. */
export async function runProgram<Flags extends { readonly logLevel: string }>(
  program: Program<Flags>,
  argv: readonly string[],
): Promise<number> {
  let flags: Flags
  try {
    flags = program.parseFlags(argv)
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode
    throw error
  }
  const log = createLogger(flags.logLevel)
  const stop = new AbortController()
  const onSignal = (): void => stop.abort()
  process.once('SIGTERM', onSignal).once('SIGINT', onSignal)
  try {
    checkConnectionVariables(log)
    await program.serve(flags, log, stop.signal)
    log.info('stopped')
    return 0
  } catch (error) {
    log.fatal(`${program.name} cannot run: ${error instanceof Error ? error.message : String(error)}`)
    return 1
  } finally {
    process.off('SIGTERM', onSignal).off('SIGINT', onSignal)
  }
}
