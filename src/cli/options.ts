import { type Command, InvalidArgumentError, Option } from 'commander'
import { CliError } from './cli-error.ts'

/** The flags that name a stack's local input. */
export interface InputOptions {
  readonly template: string
  readonly environment?: readonly string[]
  readonly parameter?: readonly string[]
}

export type Parameters = ReadonlyMap<string, string | readonly string[]>

export function withInputOptions(command: Command): Command {
  return command
    .requiredOption('-t, --template <file>', 'path or URL of the template')
    .option('-e, --environment <file>', 'path or URL of an environment; repeat to merge several, in order', append)
    .addOption(parameterOption())
}

export function parameterOption(): Option {
  return new Option('--parameter <key=value>', 'a parameter value; repeat for more').argParser(append)
}

function append(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value]
}

/** As in the `openstack` client, a lone `a=1;b=2` is two parameters, and a key given twice makes a list. */
export function parseParameters(flags: readonly string[] = []): Parameters {
  const [only = ''] = flags
  const pairs = flags.length === 1 && /^[^=;]+=[^;]*(;[\w.:-]+=[^;]*)+$/.test(only) ? only.split(';') : flags
  const parameters = new Map<string, string | readonly string[]>()
  for (const [index, pair] of pairs.entries()) {
    const equals = pair.indexOf('=')
    // It may be a password that lost its key, so it is not repeated.
    if (equals < 1) throw new CliError(`--parameter number ${index + 1} is not of the form key=value`)
    const [key, value] = [pair.slice(0, equals), pair.slice(equals + 1)]
    const earlier = parameters.get(key)
    parameters.set(key, earlier === undefined ? value : [earlier, value].flat())
  }
  return parameters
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
