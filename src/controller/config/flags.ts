import { createRequire } from 'node:module'
import { Command, InvalidArgumentError, Option } from 'commander'
import ipaddr from 'ipaddr.js'
import { z } from 'zod'
import { type Limits, DEFAULT_LIMITS } from '../../hot/core/limits.ts'
import { DEFAULT_BUDGET_BYTES } from '../../runtime/byte-budget.ts'
import { DURATION, durationMillis } from '../../api/duration.ts'
import { OPERATOR } from '../../api/names.ts'

export interface Address {
  /** Undefined for every interface. */
  readonly host: string | undefined
  readonly port: number
}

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
  readonly logLevel: string
  readonly limits: Limits
}

const LIMITS: Readonly<Record<keyof Limits, string>> = {
  templateBytes: 'size of one template, environment or file',
  aliasNodes: 'nodes in one document once its YAML aliases are expanded',
  nestingDepth: 'depth of nested stacks',
  resources: 'resources in a stack, nested ones included',
  repeatItems: 'items that one repeat may produce',
  valueBytes: "size of one function's result, and of all outputs together",
  stackBytes: "memory of all of a stack's values",
  stateBytes: "size of a stack's stored state, unpacked",
  regexMillis: 'time in one regular expression match',
  expressionSteps: 'steps of work in one expression',
  totalSteps: 'steps of work in validating a stack, beyond an allowance for each resource',
  yaqlIterators: 'items in a yaql collection',
  yaqlMemory: 'memory of a yaql expression',
}

function checked(valid: boolean, text: string, expected: string): string {
  if (!valid) throw new InvalidArgumentError(`Expected ${expected}.`)
  return text
}

function toNamespace(text: string): string {
  return checked(/^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/.test(text), text, "a namespace's name")
}

function toNetwork(text: string): string {
  return checked(ipaddr.isValidCIDR(text), text, 'a CIDR such as 10.0.0.0/8')
}

function toHost(text: string): string {
  const valid = /^([\w.-]+|\[[\da-f:]+\])(:\d+)?$/i.test(text) && URL.canParse(`http://${text}`)
  checked(valid, text, 'a host with an optional port, such as source-controller.flux.svc')
  return new URL(`http://${text}`).host.replace(/\.(?=:|$)/, '')
}

function toCount(text: string): number {
  return Number(checked(/^[1-9]\d{0,14}$/.test(text), text, 'a whole number above 0'))
}

function toMillis(text: string): number {
  return durationMillis(checked(DURATION.test(text), text, 'a duration such as 15s'))
}

function toLeaseMillis(text: string): number {
  const millis = toMillis(text)
  checked(millis >= 1000 && millis % 1000 === 0, text, 'whole seconds, at least 1s')
  return millis
}

function toBoolean(text: string): boolean {
  return /^(true|1)$/i.test(checked(/^(true|false|1|0|)$/i.test(text), text, 'true or false'))
}

function toAddress(text: string): Address {
  const [, host, port] = /^\[?(.*?)\]?:(\d{1,5})$/.exec(text) ?? []
  checked(Number(port) <= 65_535, text, 'host:port, such as :8080')
  return { host: host || undefined, port: Number(port) }
}

/** It goes unquoted into `curl_cli`, so it may hold nothing that a shell would read. */
function toSignalUrl(text: string): string {
  const plain = /^https?:\/\/([\w.-]+|\[[\da-f:.]+\])(:\d+)?(\/[\w./-]*)?$/i.test(text) && URL.canParse(text)
  return checked(plain, text, 'an http or https URL with at most a plain path').replace(/\/+$/, '')
}

function crossesNetworkInClear(text: string): boolean {
  const { protocol, hostname } = new URL(text)
  return protocol === 'http:' && !/^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname)
}

function flag(usage: string, description: string): Option {
  const option = new Option(usage, description)
  return option.env(`HEATSTACK_${option.name().toUpperCase().replaceAll('-', '_')}`)
}

function toggle(name: string, description: string): Option {
  return flag(`${name} [boolean]`, description).preset('true').argParser(toBoolean).default(false)
}

function repeatable(usage: string, description: string, parse: (text: string) => string): Option {
  const collect = (text: string, earlier: readonly string[]): string[] => [
    ...new Set([...earlier, ...text.split(',').map((item) => parse(item.trim()))]),
  ]
  return flag(usage, `${description}; repeat it, or separate with commas`).argParser(collect)
}

function generalOptions(): Option[] {
  return [
    repeatable('--namespace <name>', 'a namespace to watch', toNamespace).default([], 'all'),
    flag('--selector <labels>', 'run only the HeatStacks that match this label selector'),
    flag('--cluster-name <name>', 'tells apart clusters that run stacks in the same project').default('', 'empty'),
    toggle('--leader-elect', 'work only while holding a Lease'),
    flag('--leader-elect-namespace <name>', "where the Lease is (default: the operator's own)").argParser(toNamespace),
    flag('--lease-duration <duration>', 'how long a silent leader keeps it')
      .argParser(toLeaseMillis)
      .default(15_000, '15s'),
    flag('--metrics-address <host:port>', 'serve /metrics, /healthz and /readyz here').argParser(toAddress),
    repeatable('--allow-network <cidr>', 'addresses that tenants may reach after all', toNetwork).default([], 'none'),
    repeatable('--flux-source-host <host>', "where Flux's source-controller serves artifacts", toHost).default(
      ['source-controller.flux-system.svc'],
      'source-controller.flux-system.svc',
    ),
    flag('--settle-time <duration>', 'how long changed input must stay as it is')
      .argParser(toMillis)
      .default(3000, '3s'),
    flag('--max-stacks-per-namespace <number>', 'stacks that are run for one namespace')
      .argParser(toCount)
      .default(2500),
    flag(
      '--max-namespace-bytes <number>',
      "memory for one namespace's answers from clouds, and again for its downloads",
    )
      .argParser(toCount)
      .default(DEFAULT_BUDGET_BYTES),
    flag('--log-level <level>', 'the least that is logged')
      .choices(['trace', 'debug', 'info', 'warn', 'error', 'fatal', 'silent'])
      .default('info'),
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
  const { version } = z.object({ version: z.string() }).parse(createRequire(import.meta.url)('../../../package.json'))
  const command = new Command(OPERATOR).description('Runs HeatStacks.').version(version).exitOverride()
  for (const option of [...generalOptions(), ...signalOptions()]) command.addOption(option)
  const limits: Record<string, number> & Limits = { ...DEFAULT_LIMITS }
  for (const [limit, description] of Object.entries(LIMITS)) {
    const usage = `--max-${limit.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)} <number>`
    const parse = (text: string): number => (limits[limit] = toCount(text))
    command.addOption(flag(usage, description).argParser(parse).default(limits[limit]))
  }
  const flags = command.parse(argv, { from: 'user' }).opts<Omit<Flags, 'limits'>>()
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
  return { ...flags, limits }
}
