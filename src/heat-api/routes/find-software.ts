import { isDeepStrictEqual } from 'node:util'
import { hasCode } from '../../kube/client.ts'
import { deploymentOutcome } from '../protocol/deployment-outcome.ts'
import { notFound } from '../protocol/errors.ts'
import { timeOf } from '../protocol/json.ts'
import type { StackSoftware } from '../reading/software.ts'
import type { SoftwareConfig, SoftwareDeployment } from '../stacks/software-store.ts'
import { requestFor } from './find-stack.ts'
import type { Call } from './route.ts'

/** What the project's stacks have. With an id, it stops at the first stack of which `isEnough` holds, and tries the likely ones first. */
export async function softwareInStacks(
  call: Call,
  id?: string,
  isEnough = (_: StackSoftware): boolean => false,
): Promise<StackSoftware> {
  const { directory, reader } = call.services
  const all: StackSoftware = { configs: [], deployments: [], servers: [] }
  const stacks = call.namespace === undefined ? [] : directory.list(call.namespace).filter(({ command }) => command)
  for (const { metadata } of stacks.toSorted((a, b) => Number(b.ids.has(id ?? '')) - Number(a.ids.has(id ?? '')))) {
    const stack = await directory.read(metadata)
    const own = stack && (await reader.run('software', requestFor(call, stack)))
    if (!own) continue
    if (isEnough(own)) return own
    all.configs.push(...own.configs)
    all.deployments.push(...own.deployments)
    all.servers.push(...own.servers)
  }
  return all
}

export async function findConfig(call: Call, id: string): Promise<SoftwareConfig> {
  const find = ({ configs }: StackSoftware): SoftwareConfig | undefined => configs.find((each) => each.id === id)
  const own = call.namespace === undefined ? undefined : await call.services.configs.find(call.namespace, id)
  const found = own ?? find(await softwareInStacks(call, id, (software) => find(software) !== undefined))
  if (!found) throw notFound('Software config', id)
  return found
}

export async function findDeployment(call: Call, id: string): Promise<SoftwareDeployment> {
  const find = ({ deployments }: StackSoftware): SoftwareDeployment | undefined =>
    deployments.find((each) => each.id === id)
  const own = call.namespace === undefined ? undefined : await call.services.deployments.find(call.namespace, id)
  const found = own ?? find(await softwareInStacks(call, id, (software) => find(software) !== undefined))
  if (!found) throw notFound('Software deployment', id)
  return found
}

export async function allSoftware(call: Call): Promise<StackSoftware> {
  const { namespace, services } = call
  const { configs, deployments, servers } = await softwareInStacks(call)
  if (namespace === undefined) return { configs, deployments, servers }
  const [ownConfigs, ownDeployments] = await Promise.all([
    services.configs.list(namespace),
    services.deployments.list(namespace),
  ])
  return { servers, configs: [...ownConfigs, ...configs], deployments: [...ownDeployments, ...deployments] }
}

/** The agent of a free-standing deployment reports to Swift. As in Heat, that is read when the deployment is shown. */
export async function withAgentReport(call: Call, deployment: SoftwareDeployment): Promise<SoftwareDeployment> {
  const { services, caller, projectId, namespace = '' } = call
  const { id, status, config_id: configId, updated_time: updated } = deployment
  if (status !== 'IN_PROGRESS' || caller.projectId !== projectId) return deployment
  const { inputs = [], outputs = [] } = (await services.configs.find(namespace, configId ?? '')) ?? {}
  const inputOf = (wanted: string): unknown => inputs.find(({ name }) => name === wanted)?.value
  const url = inputOf('deploy_signal_id')
  if (inputOf('deploy_signal_transport') !== 'TEMP_URL_SIGNAL' || typeof url !== 'string') return deployment
  const report = await services.reader.run('agentReport', { caller, url })
  // An older report answers an earlier action.
  if (!report || (updated && report.time <= Date.parse(updated))) return deployment
  const outcome =
    'fields' in report ? deploymentOutcome(report.fields, outputs) : { status: 'FAILED', status_reason: report.problem }
  const ended = { ...deployment, ...outcome, updated_time: timeOf(report.time) }
  const stored = await services.deployments
    .update(namespace, id, (current) => (isDeepStrictEqual(current, deployment) ? ended : current))
    .catch((error: unknown) => (hasCode(error, 409) ? ended : Promise.reject(error)))
  return stored ?? ended
}
