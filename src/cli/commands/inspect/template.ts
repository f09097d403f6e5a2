import type { Command } from 'commander'
import type { SourceFile } from '../../../hot/core/definition.ts'
import { DEFAULT_LIMITS } from '../../../hot/core/limits.ts'
import { parseDocument } from '../../../hot/yaml/index.ts'
import { readStackFile } from '../../../client/inspect/template.ts'
import type { Cluster } from '../../../client/cluster/cluster.ts'
import { detailsIn, withCluster } from '../../actions/connect.ts'
import { withStackArgument } from '../../options/options.ts'
import { type ViewOptions, withShowOptions } from '../../options/view-options.ts'
import { choosesColumns, column, printOne } from '../../terminal/columns.ts'
import { isDict } from '../../../hot/value/value.ts'
import { masked } from '../../../client/text/masked.ts'
import { sanitize, note } from '../../terminal/style.ts'

type Options = ViewOptions & { readonly file?: string }

export function declare(command: Command): void {
  withShowOptions(
    withStackArgument(command.command('show'), "Print the template that was last applied, or else the spec's."),
  )
    .option('--file <path>', 'a nested template or another of its files instead')
    .action(show)
}

async function show(name: string, options: Options): Promise<void> {
  const file = await withCluster(options, (cluster) => find(cluster, name, options.file))
  if (options.output || choosesColumns(options)) {
    const { value } = parseDocument(file, DEFAULT_LIMITS)
    const sections = [...(isDict(value) ? value : [])].map(([key, section]) => column(key, () => masked(section)))
    printOne(options, masked(value), sections, () => [])
  } else process.stdout.write(process.stdout.isTTY ? sanitize(file.text) : file.text)
}

async function find(cluster: Cluster, name: string, path: string | undefined): Promise<SourceFile> {
  const details = await detailsIn(cluster, name)
  const { applied, desired } = details.status.revision ?? {}
  if (applied !== desired && details.state?.input()) {
    note('this is the last revision that completed; the spec asks for another')
  }
  return readStackFile(cluster, details, path)
}
