import { type Command, InvalidArgumentError, Option } from 'commander'
import { append, outputOption, type ReadOptions } from './options.ts'

const COMMON_FORMATS = ['table', 'value', 'json', 'yaml'] as const
export const LIST_FORMATS = [...COMMON_FORMATS, 'csv'] as const
const SHOW_FORMATS = [...COMMON_FORMATS, 'shell'] as const

export type ViewFormat = (typeof LIST_FORMATS)[number] | (typeof SHOW_FORMATS)[number]
export type Filter = readonly [key: string, value: string]

/** The flags with which the `openstack` client chooses rows, columns and a format. */
export interface ViewOptions extends ReadOptions {
  readonly format?: ViewFormat
  readonly column?: readonly string[]
  readonly filter?: readonly Filter[]
}

function withViewOptions(command: Command, formats: readonly string[]): Command {
  const format = new Option('-f, --format <format>', 'the format, with the columns of the openstack client')
  return command
    .addOption(outputOption())
    .addOption(format.choices(formats).conflicts('output'))
    .option('-c, --column <name>', 'only this column; repeat for more', append)
}

function filters(text: string, earlier: readonly Filter[] = []): Filter[] {
  const parsed = text.split(/;(?=[\w -]+=)/).map((pair): Filter => {
    const equals = pair.indexOf('=')
    if (equals < 1) throw new InvalidArgumentError('Give a column and a value, such as status=FAILED.')
    return [pair.slice(0, equals), pair.slice(equals + 1)]
  })
  return [...earlier, ...parsed]
}

export function withListOptions(command: Command): Command {
  return withViewOptions(command, LIST_FORMATS).option(
    '--filter <key=value>',
    'only rows with this value; repeat for more',
    filters,
  )
}

export function withShowOptions(command: Command): Command {
  return withViewOptions(command, SHOW_FORMATS)
}
