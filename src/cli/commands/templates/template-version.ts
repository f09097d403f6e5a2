import type { Command } from 'commander'
import { VERSIONS } from '../../../hot/evaluate/versions.ts'
import { type ViewOptions, withListOptions } from '../../options/view-options.ts'
import { type Column, column, printList } from '../../terminal/columns.ts'
import { table } from '../../terminal/layout.ts'

export function declare(command: Command): void {
  withListOptions(command.command('list')).description('List the template versions.').action(list)
}

function list(options: ViewOptions): void {
  const versions = VERSIONS.map(({ key, date, format, alias }) => ({ version: `${key}.${date}`, type: format, alias }))
  const columns: Column<(typeof versions)[number]>[] = [
    column('Version', ({ version }) => version),
    column('Type', ({ type }) => type),
    column(['Aliases', 'alias'], ({ alias }) => alias),
  ]
  printList(options, versions, columns, (shown, width) => {
    const rows = shown.map(({ version, type, alias }) => [version, type, alias])
    return table(['VERSION', 'TYPE', 'ALIAS'], rows, width)
  })
}
