import { randomUUID } from 'node:crypto'
import { isDeepStrictEqual } from 'node:util'
import { z } from 'zod'
import { hasCode } from '../../kube/client.ts'
import { deploymentOutcome } from '../protocol/deployment-outcome.ts'
import { ApiError, badRequest, notFound, notSupported } from '../protocol/errors.ts'
import { parseBody, timeOf } from '../protocol/json.ts'
import type { StackSoftware } from '../reading/software.ts'
import type { SoftwareConfig, SoftwareDeployment } from '../stacks/software-store.ts'
import { requestFor } from './find-stack.ts'
import { type Call, type Reply, type Route, route } from './route.ts'

const fields = z.record(z.string(), z.unknown())
const named = z.array(z.looseObject({ name: z.string() })).nullish()
const configSchema = z.object({
  name: z.string().max(255).nullish(),
  group: z.string().nullish(),
  config: z.unknown().optional(),
  inputs: named,
  outputs: named,
  options: fields.nullish(),
})
const changeSchema = z.object({
  config_id: z.string().nullish(),
  input_values: fields.nullish(),
  output_values: fields.nullish(),
  action: z.string().max(255).nullish(),
  status: z.string().max(255).nullish(),
  status_reason: z.string().nullish(),
})
const deploymentSchema = changeSchema.extend({ config_id: z.string(), server_id: z.string().min(1).max(36) })

/** What the project's stacks have. With an id, it stops at the first stack of which `isEnough` holds, and tries the likely ones first. */
async function inStacks(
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

async function findConfig(call: Call, id: string): Promise<SoftwareConfig> {
  const find = ({ configs }: StackSoftware): SoftwareConfig | undefined => configs.find((each) => each.id === id)
  const own = call.namespace === undefined ? undefined : await call.services.configs.find(call.namespace, id)
  const found = own ?? find(await inStacks(call, id, (software) => find(software) !== undefined))
  if (!found) throw notFound('Software config', id)
  return found
}

async function findDeployment(call: Call, id: string): Promise<SoftwareDeployment> {
  const find = ({ deployments }: StackSoftware): SoftwareDeployment | undefined =>
    deployments.find((each) => each.id === id)
  const own = call.namespace === undefined ? undefined : await call.services.deployments.find(call.namespace, id)
  const found = own ?? find(await inStacks(call, id, (software) => find(software) !== undefined))
  if (!found) throw notFound('Software deployment', id)
  return found
}

async function everything(call: Call): Promise<StackSoftware> {
  const { namespace, services } = call
  const { configs, deployments, servers } = await inStacks(call)
  if (namespace === undefined) return { configs, deployments, servers }
  const [ownConfigs, ownDeployments] = await Promise.all([
    services.configs.list(namespace),
    services.deployments.list(namespace),
  ])
  return { servers, configs: [...ownConfigs, ...configs], deployments: [...ownDeployments, ...deployments] }
}

const changesWithStack = (id: string): ApiError =>
  notSupported(`${id} is a resource of a stack, and changes only with it.`)

async function createConfig({ services, projectId, body }: Call): Promise<Reply> {
  const given = parseBody(configSchema, body)
  const config = {
    id: randomUUID(),
    name: given.name ?? null,
    group: given.group ?? 'Heat::Ungrouped',
    config: given.config ?? null,
    inputs: (given.inputs ?? []).map((input) => ({ type: 'String', ...input })),
    outputs: (given.outputs ?? []).map((output) => ({ type: 'String', error_output: false, ...output })),
    options: given.options ?? {},
    creation_time: timeOf(Date.now()),
  }
  await services.configs.create(await services.namespaces.ensure(projectId), config)
  return { body: { software_config: config } }
}

async function listConfigs(call: Call): Promise<Reply> {
  const rows = (await everything(call)).configs.map(({ id, name, group, creation_time }) => ({
    id,
    name,
    group,
    creation_time,
  }))
  const sorted = rows.toSorted((a, b) => `${a.creation_time}${a.id}`.localeCompare(`${b.creation_time}${b.id}`))
  return { body: { software_configs: call.query.page(sorted, ({ id }) => id) } }
}

async function deleteConfig(call: Call): Promise<Reply> {
  const { services, namespace = '' } = call
  const { id } = await findConfig(call, call.parts.config ?? '')
  if ((await services.deployments.list(namespace)).some(({ config_id }) => config_id === id))
    throw badRequest(`Software config ${id} cannot be deleted while a deployment uses it.`)
  if (!(await services.configs.delete(namespace, id))) throw changesWithStack(id)
  return { status: 204 }
}

async function createDeployment(call: Call): Promise<Reply> {
  const { services, projectId } = call
  const given = parseBody(deploymentSchema, call.body)
  const { server_id: server } = given
  await findConfig(call, given.config_id)
  const isStacksServer = ({ servers }: StackSoftware): boolean => servers.includes(server)
  if (isStacksServer(await inStacks(call, server, isStacksServer))) {
    throw notSupported(
      `The agent of server ${server} gets only the deployments of its own stack, so add this one to that stack's template.`,
    )
  }
  const deployment = {
    id: randomUUID(),
    server_id: server,
    config_id: given.config_id,
    input_values: given.input_values ?? {},
    output_values: null,
    action: given.action ?? 'INIT',
    status: given.status ?? 'COMPLETE',
    status_reason: given.status_reason ?? '',
    creation_time: timeOf(Date.now()),
  }
  await services.deployments.create(await services.namespaces.ensure(projectId), deployment)
  return { body: { software_deployment: deployment } }
}

async function updateDeployment(call: Call): Promise<Reply> {
  const given = parseBody(changeSchema, call.body)
  const { id } = await findDeployment(call, call.parts.deployment ?? '')
  if (given.config_id) await findConfig(call, given.config_id)
  const changes = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== null))
  const updated = await call.services.deployments
    .update(call.namespace ?? '', id, (before) => ({ ...before, ...changes, updated_time: timeOf(Date.now()) }))
    .catch((error: unknown) => {
      throw hasCode(error, 409)
        ? new ApiError(409, 'ConcurrentTransaction', 'Another request has just changed the deployment.')
        : error
    })
  if (!updated) throw changesWithStack(id)
  return { body: { software_deployment: updated } }
}

/** The agent of a free-standing deployment reports to Swift. As in Heat, that is read when the deployment is shown. */
async function withAgentReport(call: Call, deployment: SoftwareDeployment): Promise<SoftwareDeployment> {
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

async function deleteDeployment(call: Call): Promise<Reply> {
  const { id } = await findDeployment(call, call.parts.deployment ?? '')
  if (!(await call.services.deployments.delete(call.namespace ?? '', id))) throw changesWithStack(id)
  return { status: 204 }
}

async function listDeployments(call: Call): Promise<Reply> {
  return {
    body: {
      software_deployments: call.query.filter((await everything(call)).deployments, {
        server_id: ({ server_id }) => server_id,
      }),
    },
  }
}

/** The configs of a server's deployments, in the order in which its agent runs them. */
async function serverMetadata(call: Call): Promise<Reply> {
  const { configs, deployments } = await everything(call)
  const ids = new Set(
    deployments.flatMap(({ server_id, config_id }) => (server_id === call.parts.server ? config_id : [])),
  )
  return {
    body: {
      metadata: configs.filter(({ id }) => ids.has(id)).toSorted((a, b) => ((a.name ?? '') < (b.name ?? '') ? -1 : 1)),
    },
  }
}

export const softwareRoutes: readonly Route[] = [
  route('GET', '/software_configs', listConfigs),
  route('POST', '/software_configs', createConfig),
  route('GET', '/software_configs/:config', async (call) => ({
    body: { software_config: await findConfig(call, call.parts.config ?? '') },
  })),
  route('DELETE', '/software_configs/:config', deleteConfig),
  route('GET', '/software_deployments', listDeployments),
  route('POST', '/software_deployments', createDeployment),
  route('GET', '/software_deployments/metadata/:server', serverMetadata),
  route('GET', '/software_deployments/:deployment', async (call) => ({
    body: { software_deployment: await withAgentReport(call, await findDeployment(call, call.parts.deployment ?? '')) },
  })),
  route('PUT', '/software_deployments/:deployment', updateDeployment),
  route('DELETE', '/software_deployments/:deployment', deleteDeployment),
]
