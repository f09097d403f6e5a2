import { randomUUID } from 'node:crypto'
import { z } from 'zod'
import { hasCode } from '../../kube/client.ts'
import { ApiError, badRequest, notSupported } from '../protocol/errors.ts'
import { parseBody, timeOf } from '../protocol/json.ts'
import type { StackSoftware } from '../reading/software.ts'
import { allSoftware, findConfig, findDeployment, softwareInStacks, withAgentReport } from './find-software.ts'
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

const changesWithStack = (id: string): ApiError =>
  notSupported(`${id} is a resource of a stack, and changes only with it.`)

async function createConfig({ services, projectId, caller, body }: Call): Promise<Reply> {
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
  await services.configs.create(await services.namespaces.ensure(projectId, caller), config)
  return { body: { software_config: config } }
}

async function listConfigs(call: Call): Promise<Reply> {
  const rows = (await allSoftware(call)).configs.map(({ id, name, group, creation_time }) => ({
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
  const { services, projectId, caller } = call
  const given = parseBody(deploymentSchema, call.body)
  const { server_id: server } = given
  await findConfig(call, given.config_id)
  const isStacksServer = ({ servers }: StackSoftware): boolean => servers.includes(server)
  if (isStacksServer(await softwareInStacks(call, server, isStacksServer))) {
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
  await services.deployments.create(await services.namespaces.ensure(projectId, caller), deployment)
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

async function deleteDeployment(call: Call): Promise<Reply> {
  const { id } = await findDeployment(call, call.parts.deployment ?? '')
  if (!(await call.services.deployments.delete(call.namespace ?? '', id))) throw changesWithStack(id)
  return { status: 204 }
}

async function listDeployments(call: Call): Promise<Reply> {
  return {
    body: {
      software_deployments: call.query.filter((await allSoftware(call)).deployments, {
        server_id: ({ server_id }) => server_id,
      }),
    },
  }
}

/** The configs of a server's deployments, in the order in which its agent runs them. */
async function serverMetadata(call: Call): Promise<Reply> {
  const { configs, deployments } = await allSoftware(call)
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
