import type { Command } from 'commander'
import { isWithin } from '../../../engine/model/path.ts'
import type { Cluster } from '../../../client/cluster/cluster.ts'
import { detailsIn, withCluster } from '../../actions/connect.ts'
import { depthOf } from '../../../client/paths.ts'
import type { EventRow } from '../../../client/inspect/stack-details.ts'
import { depthOption, type DepthOptions, withStackArgument, wholeNumber } from '../../options/options.ts'
import { serialize } from '../../../client/text/serialize.ts'
import { newEvents } from '../../../client/inspect/events.ts'
import { eventLines } from '../../terminal/events.ts'
import { terminalWidth } from '../../terminal/layout.ts'
import { UserError } from '../../../client/user-error.ts'
import { type ViewOptions, withListOptions } from '../../options/view-options.ts'
import { choosesColumns, type Column, column, filtered, printList, statusColumns } from '../../terminal/columns.ts'
import { reasonColumn, resourceNameColumn } from '../../terminal/resource-columns.ts'
import { note, printLines } from '../../terminal/style.ts'

interface Options extends DepthOptions, ViewOptions {
  readonly follow?: boolean
  readonly resource?: string
  readonly limit?: number
}

export function declare(command: Command): void {
  withListOptions(
    withStackArgument(command.command('list'), "List a stack's latest events, oldest first. Times are in UTC."),
  )
    .option('--follow', 'go on printing new events; so does -f without a format')
    .option('--resource <path>', 'only those of this resource, and of what is in it')
    .option('--limit <count>', 'only the newest so many', wholeNumber)
    .addOption(depthOption(Infinity))
    .action((name: string, options: Options) =>
      withCluster(options, (cluster) => (options.follow ? follow : list)(cluster, name, options)),
    )
}

function columnsFor(stack: string): Column<EventRow>[] {
  return [
    resourceNameColumn(stack),
    ...statusColumns<EventRow>('resource_status', ({ status }) => status),
    reasonColumn(),
    column(['event_time', 'time'], ({ time }) => time),
  ]
}

function select(stack: string, events: readonly EventRow[], options: Options, limit = Infinity): EventRow[] {
  const { resource = '', nestedDepth, filter } = options
  const chosen = filtered(events, columnsFor(stack), filter).filter(
    ({ path = '' }) => isWithin(path, resource) && depthOf(path) <= nestedDepth,
  )
  return chosen.slice(Math.max(0, chosen.length - limit))
}

async function list(cluster: Cluster, name: string, options: Options): Promise<void> {
  const events = select(name, (await detailsIn(cluster, name)).events, options, options.limit)
  printList(options, events, columnsFor(name), (rows, width) => rows.flatMap((event) => eventLines(name, event, width)))
}

async function follow(cluster: Cluster, name: string, options: Options): Promise<void> {
  const { output, format } = options
  if (choosesColumns(options) && format !== 'value') throw new UserError('with --follow, use -f value or -o')
  const lines = (event: EventRow): string[] => {
    if (output === 'yaml') return [serialize([event], output).trimEnd()]
    return output ? [JSON.stringify(event)] : eventLines(name, event, terminalWidth())
  }
  let seen: readonly EventRow[] | undefined
  for await (const { status } of cluster.watch(await cluster.get(name))) {
    const { events = [] } = status
    const fresh = newEvents(seen ?? [], events)
    if (seen?.length && fresh.length === events.length && status.omitted?.events) {
      note('events came faster than status shows them; some may be missing here')
    }
    const rows = select(name, fresh, options, seen ? Infinity : options.limit)
    if (format === 'value') printList(options, rows, columnsFor(name), () => [])
    else printLines(rows.flatMap(lines))
    seen = events
  }
}
