import type { Command } from 'commander'
import { isWithin } from '../../../engine/model/path.ts'
import type { Cluster } from '../../../client/cluster/cluster.ts'
import { detailsIn, withCluster } from '../../actions/connect.ts'
import { depthOf } from '../../../client/paths.ts'
import type { EventRow } from '../../../client/inspect/stack-details.ts'
import { depthOption, type DepthOptions, withStackArgument, outputOption, wholeNumber } from '../../options/options.ts'
import { serialize } from '../../../client/text/serialize.ts'
import { newEvents } from '../../../client/inspect/events.ts'
import { eventLines } from '../../terminal/events.ts'
import { terminalWidth } from '../../terminal/layout.ts'
import { printResult } from '../../terminal/present.ts'
import { note, printLines } from '../../terminal/style.ts'

interface Options extends DepthOptions {
  readonly follow?: boolean
  readonly resource?: string
  readonly limit?: number
}

export function declare(command: Command): void {
  withStackArgument(command.command('list'), "List a stack's latest events, oldest first. Times are in UTC.")
    .option('-f, --follow', 'go on printing new events')
    .option('--resource <path>', 'only those of this resource, and of what is in it')
    .option('--limit <count>', 'only the newest so many', wholeNumber)
    .addOption(depthOption(Infinity))
    .addOption(outputOption())
    .action((name: string, options: Options) =>
      withCluster(options, (cluster) => (options.follow ? follow : list)(cluster, name, options)),
    )
}

function select(events: readonly EventRow[], { resource = '', nestedDepth }: Options, limit = Infinity): EventRow[] {
  const chosen = events.filter(({ path = '' }) => isWithin(path, resource) && depthOf(path) <= nestedDepth)
  return chosen.slice(Math.max(0, chosen.length - limit))
}

async function list(cluster: Cluster, name: string, options: Options): Promise<void> {
  const events = select((await detailsIn(cluster, name)).events, options, options.limit)
  printResult(options.output, events, (width) => events.flatMap((event) => eventLines(name, event, width)))
}

async function follow(cluster: Cluster, name: string, options: Options): Promise<void> {
  const { output } = options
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
    printLines(select(fresh, options, seen ? Infinity : options.limit).flatMap(lines))
    seen = events
  }
}
