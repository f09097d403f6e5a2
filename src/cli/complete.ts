import type { Command, Option } from 'commander'
import { withCluster } from './actions/connect.ts'
import type { ClusterOptions } from './options/options.ts'

/** Cobra's directives. */
const OFFER_FILES = ':0'
const NO_FILES = ':4'

interface Position {
  command: Command
  readonly values: string[]
  readonly flags: Record<string, string>
  /** The flag whose value comes next. */
  pending?: Option
}

/** Prints the candidates for the last of `words`. */
export async function complete(program: Command, words: readonly string[]): Promise<void> {
  const start = words.at(-1) ?? ''
  const position = locate(program, words.slice(0, -1))
  // Errors are ignored, such as an unreachable cluster, because they would be printed in the middle of the prompt.
  const found = await candidates(program, position, start).catch(() => [])
  const directive = position.pending?.flags.includes('<file>') ? OFFER_FILES : NO_FILES
  console.log(
    [...found.filter((word) => word.startsWith(start) && !/[\s\p{Cc}$`;&|<>()'"\\]/u.test(word)), directive].join('\n'),
  )
}

function locate(program: Command, words: readonly string[]): Position {
  const position: Position = { command: program, values: [], flags: {} }
  for (const word of words) {
    const { command, pending } = position
    const flag = [...command.options, ...program.options].find(({ short, long }) => word === short || word === long)
    const inner = command.commands.find((each) => each.name() === word)
    position.pending = !pending && flag?.required ? flag : undefined
    if (pending) position.flags[pending.attributeName()] = word
    else if (inner) position.command = inner
    else if (!word.startsWith('-')) position.values.push(word)
  }
  return position
}

async function candidates(program: Command, position: Position, start: string): Promise<readonly string[]> {
  const { command, values, pending } = position
  if (pending) return pending.argChoices ?? []
  if (start.startsWith('-'))
    return [...new Set([...command.options, ...program.options])].flatMap(({ long }) => long ?? [])
  if (command.commands.length > 0) return command.commands.map((each) => each.name())
  const { registeredArguments: all } = command
  const argument = all[values.length] ?? all.find(({ variadic }) => variadic)
  return argument?.argChoices ?? namesInCluster(argument?.name(), values[0] ?? '', position.flags)
}

async function namesInCluster(kind: string | undefined, stack: string, options: ClusterOptions): Promise<string[]> {
  if (!['stack', 'resource', 'output', 'snapshot'].includes(kind ?? '')) return []
  return withCluster(options, async (cluster) => {
    if (kind === 'stack') return (await cluster.list()).map(({ metadata }) => metadata.name)
    const { resources = [], outputs = {}, snapshots = [] } = (await cluster.get(stack)).status
    if (kind === 'resource') return resources.map(({ path }) => path)
    return kind === 'output' ? Object.keys(outputs) : snapshots.map(({ name }) => name)
  })
}
