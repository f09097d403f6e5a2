import { type Command, InvalidArgumentError, Option } from 'commander'
import { UserError } from '../../client/user-error.ts'
import type { KubectlFlags } from '../../client/text/shell.ts'
import type { Format } from '../../client/text/serialize.ts'

/** The flags that name a stack's local input. */
export interface InputOptions {
  readonly template: string
  readonly environment?: readonly string[]
  readonly parameter?: readonly string[]
}

export type Parameters = ReadonlyMap<string, string | readonly string[]>

/** The program's own flags, which every command gets. */
export type ClusterOptions = KubectlFlags

export interface ReadOptions extends ClusterOptions {
  readonly output?: Format
}

export interface DepthOptions extends ReadOptions {
  readonly nestedDepth: number
}

export interface ChangeOptions extends ClusterOptions {
  readonly wait?: boolean
  readonly yes?: boolean
  readonly override?: boolean
}

export function withSavedCloudOptions(command: Command): Command {
  return command
    .option(
      '--cloud-secret <name>',
      'for an abandoned stack: credentials to use in place of the saved ones',
      objectName,
    )
    .option('--cloud <name>', 'the entry in clouds.yaml, if it has several')
}

export function withStackArgument(command: Command, description: string): Command {
  return command.description(description).argument('<stack>', 'the name of the HeatStack', objectName)
}

export function outputOption(...more: readonly string[]): Option {
  return new Option('-o, --output <format>', 'the output format').choices(['json', 'yaml', ...more])
}

export function waitOption(): Option {
  return new Option('--wait', 'show progress until it is done, and fail if it fails')
}

export function overrideOption(): Option {
  return new Option('--override', 'edit the spec although a tool such as Argo CD or kubectl apply manages it')
}

export function yesOption(): Option {
  return new Option('-y, --yes', 'do not ask for confirmation')
}

export function depthOption(fallback: number): Option {
  return new Option('--nested-depth <depth>', 'how many levels of nested stacks to include, or MAX')
    .argParser((value) => (value.toUpperCase() === 'MAX' ? Infinity : wholeNumber(value)))
    .default(fallback, fallback === Infinity ? 'MAX' : `${fallback}`)
}

export function wholeNumber(value: string): number {
  if (/^\d+$/.test(value)) return Number(value)
  throw new InvalidArgumentError('Give a whole number.')
}

export function withInputOptions(command: Command, templateRequired = true): Command {
  const template = new Option('-t, --template <file>', 'path or URL of the template')
  return command
    .addOption(template.makeOptionMandatory(templateRequired))
    .option('-e, --environment <file>', 'path or URL of an environment; repeat to merge several, in order', append)
    .addOption(parameterOption())
}

export function parameterOption(): Option {
  return new Option('--parameter <key=value>', 'a parameter value; repeat for more').argParser(append)
}

export function append(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value]
}

/** As in the `openstack` client, a lone `a=1;b=2` is two parameters, and a key given twice makes a list. */
export function parseParameters(flags: readonly string[] = []): Parameters {
  const [only = ''] = flags
  const pairs = flags.length === 1 && /^[^=;]+=[^;]*(;[\w.:-]+=[^;]*)+$/.test(only) ? only.split(';') : flags
  const parameters = new Map<string, string | readonly string[]>()
  for (const [index, pair] of pairs.entries()) {
    const equals = pair.indexOf('=')
    // The text may be a password whose key was forgotten, so the message does not quote it.
    if (equals < 1) throw new UserError(`--parameter number ${index + 1} is not of the form key=value`)
    const [key, value] = [pair.slice(0, equals), pair.slice(equals + 1)]
    const earlier = parameters.get(key)
    parameters.set(key, earlier === undefined ? value : [earlier, value].flat())
  }
  return parameters
}

export function snapshotName(value: string): string {
  if (value.trim() !== '' && !value.includes('@')) return value
  throw new InvalidArgumentError('The name cannot be empty or contain "@".')
}

const LABEL = '[a-z0-9]([-a-z0-9]*[a-z0-9])?'

export function objectName(value: string): string {
  if (value.length <= 253 && new RegExp(`^${LABEL}(\\.${LABEL})*$`).test(value)) return value
  throw new InvalidArgumentError(
    'Kubernetes names have up to 253 lower-case letters, digits, "-" and ".", and start and end with a letter or digit.',
  )
}

export function namespaceName(value: string): string {
  if (value.length <= 63 && new RegExp(`^${LABEL}$`).test(value)) return value
  throw new InvalidArgumentError(
    'Namespaces have up to 63 lower-case letters, digits and "-", and start and end with a letter or digit.',
  )
}
