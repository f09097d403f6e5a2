import type { ResourceRecord } from '../../engine/index.ts'
import { str } from '../../hot/value/python.ts'
import { type Dict, isDict, isList, stringAt, type Value } from '../../hot/value/value.ts'
import { toPlain } from '../../hot/value/plain.ts'
import { timeOf } from '../protocol/json.ts'
import { splitStatus } from '../protocol/query.ts'
import type { SoftwareConfig, SoftwareDeployment } from '../stacks/software-store.ts'
import { dictAt } from './environment.ts'
import type { StackView } from './stack-view.ts'

const DEPLOYMENTS = ['OS::Heat::SoftwareDeployment', 'OS::Heat::StructuredDeployment']

/** The configs and deployments that a stack's resources stand for, and the ids of its servers. */
export interface StackSoftware {
  readonly configs: SoftwareConfig[]
  readonly deployments: SoftwareDeployment[]
  readonly servers: string[]
}

const plainDict = (dict: Dict): Record<string, unknown> =>
  Object.fromEntries([...dict].map(([key, value]) => [key, toPlain(value)]))

function plainList(list: Value | undefined): Record<string, unknown>[] {
  return isList(list) ? list.filter(isDict).map(plainDict) : []
}

function configOf(id: string, name: string, fields: Dict, time: string | null): SoftwareConfig {
  return {
    id,
    name,
    group: stringAt(fields, 'group') ?? 'Heat::Ungrouped',
    config: toPlain(fields.get('config') ?? null),
    inputs: plainList(fields.get('inputs')).map(({ replace_on_change: replaces, ...input }) =>
      replaces ? { ...input, replace_on_change: replaces } : input,
    ),
    outputs: plainList(fields.get('outputs')),
    options: plainDict(dictAt(fields, 'options')),
    creation_time: time,
  }
}

function deploymentOf(record: ResourceRecord, properties: Dict, data: Dict): SoftwareDeployment {
  const { action, progress } = splitStatus(record.status)
  return {
    id: record.physicalId ?? '',
    server_id: str(properties.get('server') ?? ''),
    config_id: stringAt(dictAt(data, 'derived'), 'id') ?? null,
    input_values: plainDict(dictAt(properties, 'input_values')),
    output_values: data.has('outputs') ? plainDict(dictAt(data, 'outputs')) : null,
    action,
    status: progress,
    status_reason: record.reason ?? (progress === 'IN_PROGRESS' ? 'Deploy data available' : 'Outputs received'),
    creation_time: timeOf(record.createdAt),
    updated_time: timeOf(record.updatedAt ?? (data.has('outputs') ? record.createdAt : undefined)),
  }
}

/** Empty for a stack that the API did not make, since these have secrets in them. */
export function softwareOf({ opened }: StackView): StackSoftware {
  const software: StackSoftware = { configs: [], deployments: [], servers: [] }
  for (const record of opened.isClear ? opened.records.values() : []) {
    const { path, physicalId: id, physicalName, builtinType, kind } = record
    const contents = id !== undefined && kind !== 'composite' ? opened.stored.unmaskedResource(path) : undefined
    if (id === undefined || !contents) continue
    const { properties, data } = contents
    const derived = dictAt(data, 'derived')
    if (builtinType.endsWith('Server')) software.servers.push(id)
    if (DEPLOYMENTS.includes(builtinType)) software.deployments.push(deploymentOf(record, properties, data))
    if (kind === 'local' && data.has('config'))
      software.configs.push(configOf(id, physicalName, new Map([...properties, ...data]), timeOf(record.createdAt)))
    if (derived.size > 0)
      software.configs.push(
        configOf(
          stringAt(derived, 'id') ?? '',
          stringAt(derived, 'name') ?? '',
          derived,
          stringAt(derived, 'creation_time') ?? null,
        ),
      )
  }
  return software
}
