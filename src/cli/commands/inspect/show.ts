import type { Command } from 'commander'
import { fetchDetails } from '../../actions/connect.ts'
import type { StackDetails } from '../../../client/inspect/stack-details.ts'
import { condition } from '../../../client/cluster/phase.ts'
import { withStackArgument, outputOption, type ReadOptions } from '../../options/options.ts'
import { fields } from '../../terminal/layout.ts'
import { asText, masked, printResult } from '../../terminal/present.ts'
import { colorize } from '../../terminal/style.ts'
import { outputsOf } from './output.ts'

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
  const parameters = await parametersOf(details)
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

/** Only the template tells which are hidden, so they come from the applied revision and never from the spec. */
async function parametersOf(details: StackDetails): Promise<Record<string, unknown> | undefined> {
  const revision = details.state?.record.applied
  if (!details.state || revision === undefined) return undefined
  const { staticGraphOf } = await import('../../../client/inspect/static-graph.ts')
  const parameters = staticGraphOf(details.state.revision(revision), details)?.parameters
  return parameters && Object.fromEntries([...parameters].map(([key, term]) => [key, masked(term)]))
}
