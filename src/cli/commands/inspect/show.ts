import type { Command } from 'commander'
import { fetchDetails } from '../../actions/connect.ts'
import { condition } from '../../../client/cluster/phase.ts'
import { withStackArgument, outputOption, type ReadOptions } from '../../options/options.ts'
import { fields } from '../../terminal/layout.ts'
import { asText, printResult } from '../../terminal/present.ts'
import { colorize } from '../../terminal/style.ts'
import { outputsOf } from '../../../client/inspect/outputs.ts'

export function declare(command: Command): void {
  withStackArgument(command, 'Show a stack with its parameters and outputs.').addOption(outputOption()).action(show)
}

async function show(name: string, options: ReadOptions): Promise<void> {
  const details = await fetchDetails(name, options)
  const { metadata, spec, status } = details
  const ready = condition(status, 'Ready')
  const summary = {
    name,
    namespace: metadata.namespace,
    id: status.stackId,
    status: status.stackStatus,
    state: ready?.reason,
    reason: ready?.message,
    progress: status.progress,
    drift: condition(status, 'Drifted')?.message,
    created: metadata.creationTimestamp,
    revision: status.revision?.applied,
    project: status.cloud?.projectId,
    region: status.cloud?.region,
    timeout: spec.timeout,
    rollbackOnFailure: spec.rollbackOnFailure,
  }
  const parameters = details.state && (await import('../../../client/inspect/parameters.ts')).parametersOf(details)
  const outputs = Object.fromEntries(outputsOf(details).map(({ key, value }) => [key, value]))
  printResult(options.output, { ...summary, failure: status.failure, parameters, outputs }, (width) => {
    const block = (data: object, indent: string): string[] => {
      const texts = Object.entries(data).map(
        ([key, value]) => [key, value === undefined ? value : asText(value)] as const,
      )
      return fields(texts, width, indent)
    }
    const section = (title: string, data: object = {}): string[] =>
      Object.keys(data).length > 0 ? ['', colorize('bold', title), ...block(data, '  ')] : []
    return [...block(summary, ''), ...section('Parameters', parameters), ...section('Outputs', outputs)]
  })
}
