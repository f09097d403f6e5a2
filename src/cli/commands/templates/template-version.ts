import type { Command } from 'commander'
import { VERSIONS } from '../../../hot/evaluate/versions.ts'
import { outputOption, type ReadOptions } from '../../options/options.ts'
import { table } from '../../terminal/layout.ts'
import { printResult } from '../../terminal/present.ts'

export function declare(command: Command): void {
  command.command('list').description('List the template versions.').addOption(outputOption()).action(list)
}

function list({ output }: ReadOptions): void {
  const versions = VERSIONS.map(({ key, date, format, alias }) => ({ version: `${key}.${date}`, type: format, alias }))
  const rows = versions.map(({ version, type, alias }) => [version, type, alias])
  printResult(output, versions, (width) => table(['VERSION', 'TYPE', 'ALIAS'], rows, width))
}
