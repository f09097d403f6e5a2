import type { Command } from 'commander'
import { replaceQuestion } from '../../../client/change/questions.ts'
import { UserError } from '../../../client/user-error.ts'
import { fetchDetails, withCluster } from '../../actions/connect.ts'
import { depthOf, resourceAt } from '../../../client/paths.ts'
import { runRequestCommand } from '../../actions/request.ts'
import { maskedRecord } from '../../../client/text/masked.ts'
import type { ResourceRow } from '../../../engine/model/stack-status.ts'
import type { ShowResourceOptions } from '../../actions/show-resource.ts'
import * as flags from '../../options/options.ts'
import { type ViewOptions, withListOptions, withShowOptions } from '../../options/view-options.ts'
import { column, keyColumns, printList, printOne } from '../../terminal/columns.ts'
import { table } from '../../terminal/layout.ts'
import { reasonColumn, resourceColumns } from '../../terminal/resource-columns.ts'
import { fieldLines } from '../../terminal/sections.ts'
import { isoTime } from '../../terminal/time.ts'

export function declare(command: Command): void {
  const onResource = (subcommand: Command, description: string): Command =>
    flags.withStackArgument(subcommand, description).argument('<resource>', 'its path, such as web_group/14/server')
  withListOptions(flags.withStackArgument(command.command('list'), "List a stack's resources."))
    .addOption(flags.depthOption(0))
    .action(list)
  withShowOptions(onResource(command.command('show'), 'Show one resource, with its attributes from the cloud.'))
    .option('--with-attr <name>', "also this attribute, such as show or a deployment's output", flags.append)
    .action(show)
  withShowOptions(onResource(command.command('metadata'), "Print a resource's metadata.")).action(metadata)
  onResource(command.command('signal'), 'Signal a handle, a deployment or a scaling policy.')
    .option('--data <json>', 'the body of the signal')
    .option('--data-file <file>', 'a file with the body')
    .action(signal)
  const marking = command.command('mark').description('Mark a resource unhealthy, or take that back.')
  onResource(marking.command('unhealthy'), 'Have a resource replaced now.')
    .option('--reset', 'withdraw the mark, or accept a failed resource that was fixed by hand')
    .addOption(flags.waitOption())
    .addOption(flags.yesOption())
    .action(mark)
}

async function list(stack: string, options: flags.DepthOptions & ViewOptions): Promise<void> {
  const { resources: all, state } = await fetchDetails(stack, options)
  const resources = all.filter(({ path }) => depthOf(path) <= options.nestedDepth)
  const updated = ({ path }: ResourceRow): string | undefined => {
    const stored = state?.resource(path)
    return isoTime(stored?.updatedAt ?? stored?.createdAt)
  }
  const columns = [
    ...resourceColumns<ResourceRow>(),
    column(['updated_time', 'updated'], updated),
    reasonColumn<ResourceRow>(true),
  ]
  printList(options, resources, columns, resourceTable)
}

function resourceTable(resources: readonly ResourceRow[], width: number): string[] {
  const paths = new Set(resources.map(({ path }) => path))
  const rows = resources.map(({ path, type, status, physicalId, reason }) => {
    // A nested stack repeats the reason of its failed member.
    const memberPath = reason?.split(': ', 1)[0] ?? ''
    const repeats = memberPath.startsWith(`${path}/`) && paths.has(memberPath)
    return [path, type, status, physicalId, repeats ? undefined : reason]
  })
  return table(['RESOURCE', 'TYPE', 'STATUS', 'ID', 'REASON'], rows, width, 2)
}

async function show(stack: string, path: string, options: ShowResourceOptions): Promise<void> {
  const { showResource } = await import('../../actions/show-resource.ts')
  await withCluster(options, (cluster) => showResource(cluster, stack, path, options))
}

async function metadata(stack: string, path: string, options: ViewOptions): Promise<void> {
  const { resources, state } = await fetchDetails(stack, options)
  resourceAt(resources, path)
  const stored = state?.metadata(path)
  if (!stored) throw new UserError("a resource's metadata is in the stack's state, which cannot be read")
  const data = maskedRecord(stored)
  const asJson = !options.output && !options.format && !options.column
  printOne(asJson ? { output: 'json' } : options, data, keyColumns(Object.keys(data)), (width) =>
    fieldLines(data, width),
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
  const question = replaceQuestion(stack, subject)
  return runRequestCommand(stack, options, { name: 'mark-unhealthy', subject, question, mayNeedApproval: true })
}
