import type { Command } from 'commander'
import type { Cluster } from '../../../client/cluster/cluster.ts'
import { condition, UNSEEN } from '../../../client/cluster/phase.ts'
import { driftOf } from '../../../client/inspect/drift.ts'
import { outputsOf } from '../../../client/inspect/outputs.ts'
import { detailsIn, withCluster } from '../../actions/connect.ts'
import { withStackArgument } from '../../options/options.ts'
import { type ViewOptions, withShowOptions } from '../../options/view-options.ts'
import { type Column, column, keyColumns, printOne } from '../../terminal/columns.ts'
import { driftSection, fieldLines, section } from '../../terminal/sections.ts'
import { isoTime } from '../../terminal/time.ts'

type Shown = Readonly<Record<string, unknown>>

const RENAMED: readonly (readonly [string, string])[] = [
  ['id', 'id'],
  ['stack_name', 'name'],
  ['description', 'description'],
  ['creation_time', 'created'],
  ['updated_time', 'updated'],
  ['stack_status', 'status'],
  ['stack_status_reason', 'reason'],
  ['parameters', 'parameters'],
]

export function declare(command: Command): void {
  withShowOptions(withStackArgument(command, 'Show a stack with its parameters, outputs and drift.')).action(
    (name: string, options: ViewOptions) => withCluster(options, (cluster) => show(cluster, name, options)),
  )
}

async function show(cluster: Cluster, name: string, options: ViewOptions): Promise<void> {
  const details = await detailsIn(cluster, name)
  const { metadata, spec, status, state } = details
  const ready = condition(status, 'Ready') ?? UNSEEN
  const summary = {
    name,
    namespace: metadata.namespace,
    id: status.stackId,
    description: state?.summary().description,
    status: status.stackStatus,
    state: ready.reason,
    reason: ready.message,
    progress: status.progress,
    drift: condition(status, 'Drifted')?.message,
    created: metadata.creationTimestamp,
    updated: isoTime(state?.summary().updatedAt),
    revision: status.revision?.applied,
    project: status.cloud?.projectId,
    region: status.cloud?.region,
    timeout: spec.timeout,
    rollbackOnFailure: spec.rollbackOnFailure,
  }
  const parameters =
    state || status.revision?.applied === undefined
      ? await (await import('../../../client/inspect/parameters.ts')).parametersOf(cluster, details)
      : undefined
  const outputs = Object.fromEntries(outputsOf(details).map(({ key, value }) => [key, value]))
  const drifted = driftOf(details)
  const data: Shown = { ...summary, failure: status.failure, parameters, outputs, drifted }
  const others = Object.keys(data).filter((key) => key !== 'outputs' && !RENAMED.some(([, own]) => own === key))
  const columns: Column<Shown>[] = [
    ...RENAMED.map((names) => column(names, (shown: Shown) => shown[names[1]])),
    column('outputs', () => Object.entries(outputs).map(([key, value]) => ({ output_key: key, output_value: value }))),
    ...keyColumns<Shown>(others),
  ]
  printOne(options, data, columns, (width) => [
    ...fieldLines(summary, width),
    ...section('Parameters', parameters, width),
    ...section('Outputs', outputs, width),
    ...driftSection(drifted, width),
  ])
}
