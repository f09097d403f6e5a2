import type { Command } from 'commander'
import { UserError } from '../../../client/user-error.ts'
import { fetchDetails, withCluster } from '../../actions/connect.ts'
import { depthOf, resourceAt } from '../../../client/paths.ts'
import { runRequestCommand } from '../../actions/request.ts'
import { dependencyGraph } from '../../../client/inspect/dependency-graph.ts'
import * as flags from '../../options/options.ts'
import { fields, table } from '../../terminal/layout.ts'
import { masked } from '../../../client/text/masked.ts'
import { asText, printResult } from '../../terminal/present.ts'
import { colorize } from '../../terminal/style.ts'

export function declare(command: Command): void {
  const onResource = (subcommand: Command, description: string): Command =>
    flags.withStackArgument(subcommand, description).argument('<resource>', 'its path, such as web_group/14/server')
  flags
    .withStackArgument(command.command('list'), "List a stack's resources.")
    .addOption(flags.depthOption(0))
    .addOption(flags.outputOption())
    .action(list)
  onResource(command.command('show'), 'Show one resource.').addOption(flags.outputOption()).action(show)
  onResource(command.command('signal'), 'Signal a handle, a deployment or a scaling policy.')
    .option('--data <json>', 'the body of the signal')
    .option('--data-file <file>', 'a file with the body')
    .action(signal)
  const marking = command.command('mark').description('Mark a resource unhealthy, or take that back.')
  onResource(marking.command('unhealthy'), 'Have a resource replaced now.')
    .option('--reset', 'withdraw the mark, or accept a failed resource that was mended by hand')
    .addOption(flags.waitOption())
    .addOption(flags.yesOption())
    .action(mark)
}

async function list(stack: string, options: flags.DepthOptions): Promise<void> {
  const resources = (await fetchDetails(stack, options)).resources.filter(
    ({ path }) => depthOf(path) <= options.nestedDepth,
  )
  const paths = new Set(resources.map(({ path }) => path))
  const rows = resources.map(({ path, type, status, physicalId, reason }) => {
    // A nested stack repeats the reason of its failed member.
    const memberPath = reason?.split(': ', 1)[0] ?? ''
    return [
      path,
      type,
      status,
      physicalId,
      memberPath.startsWith(`${path}/`) && paths.has(memberPath) ? undefined : reason,
    ]
  })
  printResult(options.output, resources, (width) =>
    table(['RESOURCE', 'TYPE', 'STATUS', 'ID', 'REASON'], rows, width, 2),
  )
}

async function show(stack: string, path: string, options: flags.ReadOptions): Promise<void> {
  const details = await fetchDetails(stack, options)
  const row = resourceAt(details.resources, path)
  const stored = details.state?.resource(path)
  const graph = dependencyGraph(details)
  const links = stored && {
    requires: graph.find((node) => node.path === path)?.requires ?? [],
    requiredBy: graph.filter(({ requires }) => requires.includes(path)).map((node) => node.path),
  }
  const properties = stored && [...stored.properties].map(([key, term]) => [key, masked(term)] as const)
  const summary = { ...row, ownership: stored?.ownership, deletionPolicy: stored?.deletionPolicy }
  printResult(
    options.output,
    { ...summary, ...links, properties: properties && Object.fromEntries(properties) },
    (width) => {
      const linked = Object.entries(links ?? {}).map(([key, paths]) => [key, paths.join(', ') || undefined] as const)
      const values = properties?.map(([key, value]) => [key, asText(value)] as const) ?? []
      const heading = values.length > 0 ? ['', colorize('bold', 'Properties')] : []
      return [...fields([...Object.entries(summary), ...linked], width), ...heading, ...fields(values, width, '  ')]
    },
  )
}

type SignalOptions = flags.ClusterOptions & { readonly data?: string; readonly dataFile?: string }

async function signal(stack: string, path: string, { data, dataFile, ...options }: SignalOptions): Promise<void> {
  if (data !== undefined && dataFile !== undefined) throw new UserError('give either --data or --data-file')
  const { sendSignal } = await import('../../../client/change/signal.ts')
  const body = dataFile === undefined ? (data ?? '') : await (await import('../../files/decode.ts')).readText(dataFile)
  await withCluster(options, async (cluster) => sendSignal(cluster, await cluster.get(stack), path, body))
  console.log(`${path} has been signalled`)
}

function mark(stack: string, subject: string, options: flags.ChangeOptions & { reset?: boolean }): Promise<void> {
  if (options.reset) return runRequestCommand(stack, options, { name: 'mark-healthy', subject })
  const question = `Replace ${subject} of ${stack} now? Whatever data it holds is lost.`
  return runRequestCommand(stack, options, { name: 'mark-unhealthy', subject, question, mayNeedApproval: true })
}
