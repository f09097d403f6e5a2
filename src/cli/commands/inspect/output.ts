import type { Command } from 'commander'
import { didYouMean } from '../../../hot/core/suggest.ts'
import { UserError } from '../../../client/user-error.ts'
import { withCluster } from '../../actions/connect.ts'
import type { Output } from '../../../client/inspect/outputs.ts'
import { withStackArgument } from '../../options/options.ts'
import { type ViewOptions, withListOptions, withShowOptions } from '../../options/view-options.ts'
import { choosesColumns, type Column, column, printList, printOne } from '../../terminal/columns.ts'
import { table } from '../../terminal/layout.ts'
import { asText } from '../../terminal/present.ts'
import { note, sanitize } from '../../terminal/style.ts'

const COLUMNS: readonly Column<Output>[] = [
  column(['output_key', 'key', 'output'], ({ key }) => key),
  column(['output_value', 'value'], ({ value }) => value),
  column(['output_error', 'error'], ({ error }) => error, { optional: true }),
]

export function declare(command: Command): void {
  withListOptions(withStackArgument(command.command('list'), 'List the outputs, with secrets masked.')).action(list)
  withShowOptions(withStackArgument(command.command('show'), "Print one output's value, with secrets masked."))
    .argument('[output]', 'its name')
    .option('--all', 'all outputs')
    .action(show)
}

function fetchOutputs(stack: string, options: ViewOptions): Promise<Output[]> {
  return withCluster(options, async (cluster) => {
    const { readOutputs } = await import('../../../client/inspect/read-outputs.ts')
    const { outputs, whyNoState } = await readOutputs(cluster, stack)
    if (whyNoState) note(whyNoState)
    if (outputs.length === 0 && (await cluster.get(stack)).status.revision?.applied === undefined)
      note(`${stack} has no outputs yet, because no create or update of it has completed`)
    return outputs
  })
}

async function list(stack: string, options: ViewOptions): Promise<void> {
  printList(options, await fetchOutputs(stack, options), COLUMNS, (outputs, width) => {
    const rows = outputs.map(({ key, value, error }) => [key, error ? `error: ${error}` : asText(value)])
    return table(['OUTPUT', 'VALUE'], rows, width)
  })
}

async function show(stack: string, key: string | undefined, options: ViewOptions & { all?: boolean }): Promise<void> {
  if ((key === undefined) === !options.all) throw new UserError('name one output, or pass --all')
  if (key === undefined && !choosesColumns(options)) return list(stack, options)
  const outputs = await fetchOutputs(stack, options)
  if (key === undefined) {
    const byKey = outputs.map((each) => column(each.key, () => each.value))
    return printOne(options, outputs, byKey, () => [])
  }
  const output = outputs.find((each) => each.key === key)
  const keys = outputs.map((each) => each.key)
  if (!output) throw new UserError(`${stack} has no output "${key}".${didYouMean(key, keys)}`)
  if (output.error !== undefined && !options.output) throw new UserError(`output "${key}": ${output.error}`)
  const text = asText(output.value)
  printOne(options, output, COLUMNS, () => [process.stdout.isTTY ? sanitize(text) : text])
}
