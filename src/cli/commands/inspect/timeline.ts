import type { Command } from 'commander'
import { fetchDetails } from '../../actions/connect.ts'
import { withStackArgument, outputOption, type ReadOptions } from '../../options/options.ts'
import { timelineOf } from '../../../client/inspect/timeline.ts'
import { printResult } from '../../terminal/present.ts'
import { note } from '../../terminal/style.ts'
import { timelineLines } from '../../terminal/timeline.ts'

const SLOWEST_SHOWN = 30

export function declare(command: Command): void {
  withStackArgument(command, "Chart where the last operation's time went, with its critical path.")
    .option('--all', `every resource, not just the critical path and the ${SLOWEST_SHOWN} slowest`)
    .addOption(outputOption())
    .action(timeline)
}

async function timeline(name: string, options: ReadOptions & { readonly all?: boolean }): Promise<void> {
  const details = await fetchDetails(name, options)
  const { spans, critical } = timelineOf(details, Date.now())
  if (details.whyNoState) note('the chart is drawn from events, to the second, and has no critical path')
  const resources = spans.map(({ path, status, start, end }) => {
    return { path, status, start: new Date(start).toISOString(), seconds: (end - start) / 1000 }
  })
  printResult(options.output, { resources, criticalPath: critical }, (width) =>
    spans.length > 0
      ? timelineLines({ spans, critical }, options.all ? Infinity : SLOWEST_SHOWN, width)
      : [`${name} has no resource that an operation has worked on`],
  )
}
