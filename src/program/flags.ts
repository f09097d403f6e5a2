import { type Command, Option } from 'commander'
import { DEFAULT_LIMITS, type Limits } from '../hot/core/limits.ts'
import { packageVersion } from '../runtime/package-version.ts'
import { toBoolean, toCount, toNamespace, toNetwork } from './flag-values.ts'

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

export interface FlagFactory {
  readonly flag: (usage: string, description: string) => Option
  readonly toggle: (name: string, description: string) => Option
  readonly repeatable: (usage: string, description: string, parse: (text: string) => string) => Option
  /** Those that mean the same in every program. */
  readonly shared: Readonly<Record<'namespace' | 'allowNetwork' | 'logLevel', () => Option>>
  /** Adds `--version` and a flag for each limit. Throws CommanderError, after printing it. */
  readonly parse: <Flags extends { readonly limits: Limits }>(
    command: Command,
    options: readonly Option[],
    argv: readonly string[],
  ) => Flags
}

/** Each flag is also an environment variable, whose name starts with the prefix. */
export function flagsWithPrefix(prefix: string): FlagFactory {
  const flag: FlagFactory['flag'] = (usage, description) => {
    const option = new Option(usage, description)
    return option.env(`${prefix}_${option.name().toUpperCase().replaceAll('-', '_')}`)
  }
  const repeatable: FlagFactory['repeatable'] = (usage, description, parse) => {
    const collect = (text: string, earlier: readonly string[]): string[] => [
      ...new Set([...earlier, ...text.split(',').map((item) => parse(item.trim()))]),
    ]
    return flag(usage, `${description}; repeat it, or separate with commas`).argParser(collect)
  }
  return {
    flag,
    repeatable,
    toggle: (name, description) =>
      flag(`${name} [boolean]`, description).preset('true').argParser(toBoolean).default(false),
    shared: {
      namespace: () => repeatable('--namespace <name>', 'a namespace to watch', toNamespace).default([], 'all'),
      allowNetwork: () =>
        repeatable('--allow-network <cidr>', 'addresses that tenants may reach after all', toNetwork).default(
          [],
          'none',
        ),
      logLevel: () =>
        flag('--log-level <level>', 'the least that is logged')
          .choices(['trace', 'debug', 'info', 'warn', 'error', 'fatal', 'silent'])
          .default('info'),
    },
    parse<Flags extends { readonly limits: Limits }>(
      command: Command,
      options: readonly Option[],
      argv: readonly string[],
    ): Flags {
      command.version(packageVersion()).exitOverride()
      for (const option of options) command.addOption(option)
      const limits: Record<string, number> & Limits = { ...DEFAULT_LIMITS }
      for (const [limit, description] of Object.entries(LIMITS)) {
        const usage = `--max-${limit.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)} <number>`
        const parse = (text: string): number => (limits[limit] = toCount(text))
        command.addOption(flag(usage, description).argParser(parse).default(limits[limit]))
      }
      return { ...command.parse(argv, { from: 'user' }).opts<Flags>(), limits }
    },
  }
}
