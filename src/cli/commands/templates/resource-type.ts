import type { Command } from 'commander'
import { didYouMean } from '../../../hot/core/suggest.ts'
import { UserError } from '../../../client/user-error.ts'
import { outputOption, type ReadOptions } from '../../options/options.ts'
import { table } from '../../terminal/layout.ts'
import { printResult } from '../../terminal/present.ts'
import { describeType, typeLines } from '../../terminal/resource-type.ts'

export function declare(command: Command): void {
  command
    .command('list')
    .description('List the resource types.')
    .option('--long', 'with their descriptions')
    .addOption(outputOption())
    .action(list)
  command
    .command('show')
    .description("Show a type's properties and attributes.")
    .argument('<type>', 'such as OS::Nova::Server')
    .addOption(outputOption())
    .action(show)
}

async function list({ output, long }: ReadOptions & { readonly long?: boolean }): Promise<void> {
  const { catalogue } = await import('../../../resources/catalogue.ts')
  const sorted = [...catalogue.types.values()].toSorted((a, b) => (a.name < b.name ? -1 : 1))
  const types = sorted.map(({ name, summary }) => ({ type: name, description: summary }))
  const rows = types.map(({ type, description }) => [type, description])
  printResult(output, types, (width) => table(long ? ['TYPE', 'DESCRIPTION'] : ['TYPE'], rows, width))
}

async function show(name: string, { output }: ReadOptions): Promise<void> {
  const { types, missing } = (await import('../../../resources/catalogue.ts')).catalogue
  const type = types.get(name)
  if (missing.has(name)) throw new UserError(`Heat has the type ${name}, but this operator does not`)
  if (!type) throw new UserError(`there is no resource type "${name}".${didYouMean(name, types.keys())}`)
  const described = describeType(type)
  printResult(output, described, (width) => typeLines(described, width))
}
