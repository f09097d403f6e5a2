import { Command } from 'commander'
import type { Limits } from '../../hot/core/limits.ts'
import { type Address, checked, toAddress, toCount, toSignalUrl } from '../../program/flag-values.ts'
import { flagsWithPrefix } from '../../program/flags.ts'

export const PROGRAM = 'heatstack-api'

export interface Flags {
  readonly address: Address
  readonly tlsCert?: string
  readonly tlsKey?: string
  /** Ends in `/v3`. */
  readonly authUrl: string
  readonly region?: string
  /** Without a slash at its end. */
  readonly url?: string
  readonly allProjects: boolean
  readonly namespace: readonly string[]
  readonly allowNetwork: readonly string[]
  readonly signalUrl?: string
  readonly metricsAddress?: Address
  readonly maxBodyBytes: number
  readonly maxRequestsPerSecond: number
  readonly logLevel: string
  readonly limits: Limits
}

function toBaseUrl(text: string): string {
  const url = URL.parse(text)
  const isPlain = url !== null && /^https?:$/.test(url.protocol) && !url.username && !url.search && !url.hash
  return checked(isPlain, text, 'an http or https URL without a login or a query').replace(/\/+$/, '')
}

function toAuthUrl(text: string): string {
  return `${toBaseUrl(text).replace(/\/v3$/, '')}/v3`
}

/** Throws CommanderError, after printing it, for a bad flag and for `--help` and `--version`. */
export function parseFlags(argv: readonly string[]): Flags {
  const { flag, toggle, shared, parse } = flagsWithPrefix('HEATSTACK_API')
  const command = new Command(PROGRAM).description("Serves Heat's REST API, and keeps its stacks as HeatStacks.")
  const options = [
    flag('--address <host:port>', 'listen here, also for /healthz and /readyz')
      .argParser(toAddress)
      .default(toAddress(':8004'), ':8004'),
    flag('--tls-cert <file>', 'serve TLS with this PEM certificate chain'),
    flag('--tls-key <file>', "the certificate's PEM key"),
    flag('--auth-url <url>', 'the Keystone whose tokens are trusted').argParser(toAuthUrl).makeOptionMandatory(),
    flag('--region <name>', 'where stacks are built, if the cloud has several regions'),
    flag('--url <url>', "the base of links (default: the request's Host)").argParser(toBaseUrl),
    toggle('--all-projects', 'serve every project, and let the admin role cross projects'),
    shared.namespace(),
    shared.allowNetwork(),
    flag('--signal-url <url>', "the operator's --signal-url").argParser(toSignalUrl),
    flag('--metrics-address <host:port>', 'serve /metrics here').argParser(toAddress),
    flag('--max-body-bytes <number>', "size of a request's body")
      .argParser(toCount)
      .default(4 * 1024 * 1024),
    flag('--max-requests-per-second <number>', 'requests of one project, of which ten seconds may come at once')
      .argParser(toCount)
      .default(100),
    shared.logLevel(),
  ]
  const flags = parse<Flags>(command, options, argv)
  if (Boolean(flags.tlsCert) !== Boolean(flags.tlsKey)) command.error('error: TLS needs both --tls-cert and --tls-key')
  if (flags.allProjects && flags.namespace.length > 0)
    command.error('error: --all-projects makes namespaces of its own, so it cannot be limited by --namespace')
  return flags
}
