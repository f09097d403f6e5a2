import { Command, type Option } from 'commander'
import { DURATION, durationMillis } from '../../api/duration.ts'
import { OPERATOR } from '../../api/names.ts'
import type { Limits } from '../../hot/core/limits.ts'
import { type Address, checked, toAddress, toCount, toNamespace, toSignalUrl } from '../../program/flag-values.ts'
import { flagsWithPrefix } from '../../program/flags.ts'
import { DEFAULT_BUDGET_BYTES } from '../../runtime/byte-budget.ts'

export interface Flags {
  readonly namespace: readonly string[]
  readonly selector?: string
  readonly clusterName: string
  readonly leaderElect: boolean
  readonly leaderElectNamespace?: string
  readonly leaseDuration: number
  readonly metricsAddress?: Address
  readonly signalAddress?: Address
  /** Without a slash at its end. */
  readonly signalUrl?: string
  readonly signalAllowHttp: boolean
  readonly signalDrainTime: number
  readonly signalTlsCert?: string
  readonly signalTlsKey?: string
  readonly allowNetwork: readonly string[]
  readonly fluxSourceHost: readonly string[]
  readonly maxStacksPerNamespace: number
  readonly maxNamespaceBytes: number
  readonly settleTime: number
  readonly unloadAfter: number
  readonly logLevel: string
  readonly limits: Limits
}

function toHost(text: string): string {
  const valid = /^([\w.-]+|\[[\da-f:]+\])(:\d+)?$/i.test(text) && URL.canParse(`http://${text}`)
  checked(valid, text, 'a host with an optional port, such as source-controller.flux.svc')
  return new URL(`http://${text}`).host.replace(/\.(?=:|$)/, '')
}

function toMillis(text: string): number {
  return durationMillis(checked(DURATION.test(text), text, 'a duration such as 15s'))
}

function toLeaseMillis(text: string): number {
  const millis = toMillis(text)
  checked(millis >= 1000 && millis % 1000 === 0, text, 'whole seconds, at least 1s')
  return millis
}

function crossesNetworkInClear(text: string): boolean {
  const { protocol, hostname } = new URL(text)
  return protocol === 'http:' && !/^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname)
}

const { flag, toggle, repeatable, shared, parse } = flagsWithPrefix('HEATSTACK')

function generalOptions(): Option[] {
  return [
    shared.namespace(),
    flag('--selector <labels>', 'run only the HeatStacks that match this label selector'),
    flag('--cluster-name <name>', 'tells apart clusters that run stacks in the same project').default('', 'empty'),
    toggle('--leader-elect', 'work only while holding a Lease'),
    flag('--leader-elect-namespace <name>', "where the Lease is (default: the operator's own)").argParser(toNamespace),
    flag('--lease-duration <duration>', 'how long a silent leader keeps it')
      .argParser(toLeaseMillis)
      .default(15_000, '15s'),
    flag('--metrics-address <host:port>', 'serve /metrics, /healthz and /readyz here').argParser(toAddress),
    shared.allowNetwork(),
    repeatable('--flux-source-host <host>', "where Flux's source-controller serves artifacts", toHost).default(
      ['source-controller.flux-system.svc'],
      'source-controller.flux-system.svc',
    ),
    flag('--settle-time <duration>', 'how long changed input must stay as it is')
      .argParser(toMillis)
      .default(3000, '3s'),
    flag('--unload-after <duration>', "how long an idle stack's state stays in memory")
      .argParser(toMillis)
      .default(30_000, '30s'),
    flag('--max-stacks-per-namespace <number>', 'stacks that are run for one namespace')
      .argParser(toCount)
      .default(2500),
    flag(
      '--max-namespace-bytes <number>',
      "memory for one namespace's answers from clouds, and again for its downloads",
    )
      .argParser(toCount)
      .default(DEFAULT_BUDGET_BYTES),
    shared.logLevel(),
  ]
}

function signalOptions(): Option[] {
  const inPod = Boolean(process.env.KUBERNETES_SERVICE_HOST)
  return [
    flag('--signal-address <host:port>', 'take signals from guests and alarms here').argParser(toAddress),
    flag('--signal-url <url>', 'where guests and alarms reach that address').argParser(toSignalUrl),
    toggle('--signal-allow-http', 'accept an http --signal-url, whose tokens then travel in clear text'),
    flag('--signal-drain-time <duration>', 'how long signals are still taken after SIGTERM')
      .argParser(toMillis)
      .default(inPod ? 10_000 : 0, '10s in a Pod, and otherwise 0s'),
    flag('--signal-tls-cert <file>', 'serve signals over TLS with this PEM certificate chain'),
    flag('--signal-tls-key <file>', "the certificate's PEM key"),
  ]
}

/** Throws CommanderError, after printing it, for a bad flag and for `--help` and `--version`. */
export function parseFlags(argv: readonly string[]): Flags {
  const command = new Command(OPERATOR).description('Runs HeatStacks.')
  const flags = parse<Flags>(command, [...generalOptions(), ...signalOptions()], argv)
  if (
    (flags.signalTlsCert || flags.signalTlsKey) &&
    !(flags.signalTlsCert && flags.signalTlsKey && flags.signalAddress)
  ) {
    command.error('error: TLS needs all of --signal-tls-cert, --signal-tls-key and --signal-address')
  }
  if (flags.signalUrl && !flags.signalAllowHttp && crossesNetworkInClear(flags.signalUrl)) {
    command.error(
      `error: --signal-url ${flags.signalUrl} would send signal tokens and deployments' inputs in clear text. ` +
        'Use https, or add --signal-allow-http if you trust the network.',
    )
  }
  return flags
}
