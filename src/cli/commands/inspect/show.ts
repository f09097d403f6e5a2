import type { Command } from 'commander'
import { lookAt } from '../../actions/connect.ts'
import type { StackDetails } from '../../../client/inspect/stack-details.ts'
import { condition } from '../../../client/cluster/phase.ts'
import { onStack, outputOption, type ReadOptions } from '../../options/options.ts'
import { fields } from '../../terminal/layout.ts'
import { asText, masked, present } from '../../terminal/present.ts'
import { paint } from '../../terminal/style.ts'
import { outputsOf } from './output.ts'

export function declare(command: Command): void {
  onStack(command, 'Show a stack with its parameters and outputs.').addOption(outputOption()).action(show)
}

async function show(name: string, options: ReadOptions): Promise<void> {
  const picture = await lookAt(name, options)
  const { metadata, spec, status } = picture
  const ready = condition(status, 'Ready')
  const facts = {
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
  const parameters = await parametersOf(picture)
  const outputs = Object.fromEntries(outputsOf(picture).map(({ key, value }) => [key, value]))
  present(options.output, { ...facts, failure: status.failure, parameters, outputs }, (width) => {
    const block = (data: object, indent: string): string[] => {
      const texts = Object.entries(data).map(
        ([key, value]) => [key, value === undefined ? value : asText(value)] as const,
      )
      return fields(texts, width, indent)
    }
    const section = (title: string, data: object = {}): string[] =>
      Object.keys(data).length > 0 ? ['', paint('bold', title), ...block(data, '  ')] : []
    return [...block(facts, ''), ...section('Parameters', parameters), ...section('Outputs', outputs)]
  })
}

/** Only the template tells which are hidden, so they come from the applied revision and never from the spec. */
async function parametersOf(picture: StackDetails): Promise<Record<string, unknown> | undefined> {
  const revision = picture.state?.record.applied
  if (!picture.state || revision === undefined) return undefined
  const { staticGraphOf } = await import('../../../client/inspect/static-graph.ts')
  const parameters = staticGraphOf(picture.state.revision(revision), picture)?.parameters
  return parameters && Object.fromEntries([...parameters].map(([key, term]) => [key, masked(term)]))
}
