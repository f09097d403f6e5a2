import type { Command } from 'commander'
import type { SourceFile } from '../../../hot/core/definition.ts'
import { DEFAULT_LIMITS } from '../../../hot/core/limits.ts'
import { parseDocument } from '../../../hot/yaml/index.ts'
import { UserError } from '../../../client/user-error.ts'
import type { Cluster } from '../../../client/cluster/cluster.ts'
import { withCluster } from '../../actions/connect.ts'
import { withStackArgument, outputOption, type ReadOptions } from '../../options/options.ts'
import { serialize } from '../../../client/text/serialize.ts'
import { masked } from '../../terminal/present.ts'
import { sanitize, note } from '../../terminal/style.ts'

type Options = ReadOptions & { readonly file?: string }

export function declare(command: Command): void {
  withStackArgument(command.command('show'), "Print the template that was last applied, or else the spec's.")
    .option('--file <path>', 'a nested template or another of its files instead')
    .addOption(outputOption())
    .action(show)
}

async function show(name: string, options: Options): Promise<void> {
  const file = await withCluster(options, (cluster) => find(cluster, name, options.file))
  if (file.secret) throw new UserError(`${file.path} comes from a Secret, so it is not shown`)
  if (options.output) process.stdout.write(serialize(masked(parseDocument(file, DEFAULT_LIMITS).value), options.output))
  else process.stdout.write(process.stdout.isTTY ? sanitize(file.text) : file.text)
}

async function find(cluster: Cluster, name: string, path: string | undefined): Promise<SourceFile> {
  const { state, spec, status } = await cluster.look(name)
  const { applied, desired } = status.revision ?? {}
  const stored = state?.record.applied === undefined ? undefined : state.revision(state.record.applied)
  if (stored && applied !== desired) note('this is the last revision that completed; the spec asks for another')
  const { template, files } =
    stored ?? (await (await import('../../../client/cluster/sources.ts')).readFiles(cluster, spec))
  const file = path === undefined ? template : [template, ...files].find((each) => each.path === path)
  if (file) return file
  throw new UserError(`${name} has no file "${path}". It has: ${[template, ...files].map((f) => f.path).join(', ')}`)
}
