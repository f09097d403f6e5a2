import type { Command } from 'commander'
import { didYouMean } from '../../../hot/core/suggest.ts'
import { UserError } from '../../../client/user-error.ts'
import { fetchDetails } from '../../actions/connect.ts'
import { outputsOf } from '../../../client/inspect/outputs.ts'
import { withStackArgument, outputOption, type ReadOptions } from '../../options/options.ts'
import { table } from '../../terminal/layout.ts'
import { asText, printResult } from '../../terminal/present.ts'
import { sanitize } from '../../terminal/style.ts'

export function declare(command: Command): void {
  withStackArgument(command.command('list'), 'List the outputs, with secrets masked.')
    .addOption(outputOption())
    .action(list)
  withStackArgument(command.command('show'), "Print one output's value, with secrets masked.")
    .argument('[output]', 'its name')
    .option('--all', 'all outputs')
    .addOption(outputOption())
    .action(show)
}

async function list(stack: string, options: ReadOptions): Promise<void> {
  const outputs = outputsOf(await fetchDetails(stack, options))
  const rows = outputs.map(({ key, value, error }) => [key, error ? `error: ${error}` : asText(value)])
  printResult(options.output, outputs, (width) => table(['OUTPUT', 'VALUE'], rows, width))
}

async function show(stack: string, key: string | undefined, options: ReadOptions & { all?: boolean }): Promise<void> {
  if ((key === undefined) === !options.all) throw new UserError('name one output, or pass --all')
  if (key === undefined) return list(stack, options)
  const outputs = outputsOf(await fetchDetails(stack, options))
  const output = outputs.find((each) => each.key === key)
  const keys = outputs.map((each) => each.key)
  if (!output) throw new UserError(`${stack} has no output "${key}".${didYouMean(key, keys)}`)
  if (output.error !== undefined && !options.output) throw new UserError(`output "${key}": ${output.error}`)
  const text = asText(output.value)
  printResult(options.output, output, () => [process.stdout.isTTY ? sanitize(text) : text])
}
