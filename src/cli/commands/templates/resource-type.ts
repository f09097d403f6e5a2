import type { Command } from 'commander'
import { didYouMean } from '../../../hot/core/suggest.ts'
import { UserError } from '../../../client/user-error.ts'
import { type ViewOptions, withListOptions, withShowOptions } from '../../options/view-options.ts'
import { column, keyColumns, printList, printOne } from '../../terminal/columns.ts'
import { table } from '../../terminal/layout.ts'
import { describeType, typeLines } from '../../terminal/resource-type.ts'

export function declare(command: Command): void {
  withListOptions(command.command('list'))
    .description('List the resource types.')
    .option('--long', 'with their descriptions')
    .action(list)
  withShowOptions(command.command('show'))
    .description("Show a type's properties and attributes.")
    .argument('<type>', 'such as OS::Nova::Server')
    .action(show)
}

function patternOf(text: string): RegExp {
  try {
    return new RegExp(`^(?:${text})`)
  } catch {
    throw new UserError(`the filter "${text}" is not a regular expression, such as OS::Nova::.*`)
  }
}

async function list({ long, ...options }: ViewOptions & { readonly long?: boolean }): Promise<void> {
  const { catalogue } = await import('../../../resources/catalogue.ts')
  const sorted = [...catalogue.types.values()].toSorted((a, b) => (a.name < b.name ? -1 : 1))
  const types = sorted.map(({ name, summary }) => ({ type: name, description: summary }))
  type Row = (typeof types)[number]
  const columns = [
    // As in Heat, the filter for a name is a regular expression.
    column<Row>(['Resource Type', 'type', 'name'], ({ type }) => type, {
      matches: ({ type }, text) => patternOf(text).test(type),
    }),
    column<Row>('Description', ({ description }) => description, { optional: !long }),
  ]
  printList(options, types, columns, (shown, width) => {
    const rows = shown.map(({ type, description }) => [type, description])
    return table(long ? ['TYPE', 'DESCRIPTION'] : ['TYPE'], rows, width)
  })
}

async function show(name: string, options: ViewOptions): Promise<void> {
  const { types, missing } = (await import('../../../resources/catalogue.ts')).catalogue
  const type = types.get(name)
  const reason = missing.get(name)
  if (reason) throw new UserError(`Heat has the type ${name}, but this operator does not, because ${reason}`)
  if (!type) throw new UserError(`there is no resource type "${name}".${didYouMean(name, types.keys())}`)
  const described = describeType(type)
  const columns = [
    column(['resource_type', 'type'], () => name),
    ...keyColumns<typeof described>(['description', 'properties', 'attributes']),
  ]
  printOne(options, described, columns, (width) => typeLines(described, width))
}
