import { createHash } from 'node:crypto'
import { z } from 'zod'
import { entries } from '../../../engine/resource/coerce.ts'
import { Failure } from '../../../engine/model/failure.ts'
import type { ResourceContext } from '../../../engine/resource/context.ts'
import { list, map, string } from '../../../engine/resource/schema.ts'
import { dumps } from '../../../hot/value/json.ts'
import { str, truthy } from '../../../hot/value/python.ts'
import { reveal, type Term, type TermDict } from '../../../hot/value/value.ts'
import type { Cloud } from '../../cloud/cloud.ts'
import { readServer } from '../../clients/nova.ts'
import { takesDeployments } from '../../common/agent-metadata.ts'
import { outputsOf } from './deployment-outcome.ts'
import { deriveConfig, shownConfig } from './derived-config.ts'
import { serverCheck } from './server-check.ts'
import { actionsOf, COMPONENT } from './software-component.ts'

const ACTIONS = ['CREATE', 'UPDATE', 'DELETE', 'SUSPEND', 'RESUME'] as const
const SERVER_CHECK_MILLIS = 10_000
const TEXT_SHOWN = 600

export const deploymentProperties = {
  config: string('The config to run, by `get_resource`.').updatable(),
  server: string('The server to run it on, which needs `user_data_format: SOFTWARE_CONFIG`.').required(),
  input_values: map("Values for the config's inputs.").updatable(),
  actions: list('The actions on which it runs. A component brings its own.')
    .default(['CREATE', 'UPDATE'])
    .oneOf(...ACTIONS)
    .updatable(),
  name: string("A server runs its deployments in the order of their names. Defaults to the config's.").updatable(),
  signal_transport: string('How the guest reports back. With `NO_SIGNAL` nothing is waited for.')
    .default('CFN_SIGNAL')
    .oneOf('CFN_SIGNAL', 'TEMP_URL_SIGNAL', 'HEAT_SIGNAL', 'NO_SIGNAL', 'ZAQAR_SIGNAL'),
}

type DeploymentContext = ResourceContext<Cloud, typeof deploymentProperties>
type Action = (typeof ACTIONS)[number]

function configOf(context: DeploymentContext): TermDict | undefined {
  const { config } = context.properties
  return config ? shownConfig(context.peer(config)) : new Map()
}

/** A UUID is not one: that server's agent polls another stack, and would never get the deployment. */
function hasPlaceholderServer(context: DeploymentContext): boolean {
  const { server } = context.properties
  return context.takesPlaceholderServers && !context.peer(server) && !z.guid().safeParse(server).success
}

/** `NO_SIGNAL` takes any id, as in Heat: templates that are tried out without a server rely on it. */
function checkServer(context: DeploymentContext): void {
  const { properties } = context
  const server = context.peer(properties.server)
  if (server ? takesDeployments(server) : properties.signal_transport === 'NO_SIGNAL') return
  if (hasPlaceholderServer(context)) return
  const message =
    server?.type === 'OS::Nova::Server'
      ? `${server.path} needs user_data_format: SOFTWARE_CONFIG to take deployments`
      : 'server must be an OS::Nova::Server or OS::Heat::DeployedServer that this stack makes, at any depth'
  throw new Failure('Template', message, { property: 'server' })
}

function runsOn({ properties }: DeploymentContext, config: TermDict, action: Action): boolean {
  if (reveal(config.get('group') ?? null) !== COMPONENT) return properties.actions.includes(action)
  return actionsOf(entries(config.get('config') ?? null)?.get('configs'))
    .flat()
    .includes(action)
}

/** A guest runs each config id once, so an action that is taken up again after a restart must keep its id. */
async function publish(context: DeploymentContext, config: TermDict, action: Action): Promise<void> {
  const round = createHash('sha256')
    .update(dumps([action, reveal(context.terms)]))
    .digest('hex')
  if (context.data.get('round') === round) return
  const time = new Date(context.clock.now()).toISOString().replace(/\.\d+/, '')
  const derived = new Map<string, Term>([
    ['id', context.random.uuid()],
    ['creation_time', time],
    ...deriveConfig(context, config, action),
  ])
  const status = context.properties.signal_transport === 'NO_SIGNAL' ? 'COMPLETE' : 'IN_PROGRESS'
  await context.save({ round, action, derived, status })
}

async function serverIsGone(context: DeploymentContext): Promise<boolean> {
  const server = context.peer(context.properties.server)
  if (server?.type !== 'OS::Nova::Server') return !server
  return (await readServer(context, server.id)) === undefined
}

function failure(context: DeploymentContext, action: Action): Failure {
  const secrets = context.secrets()
  const reason = secrets.scrub(str(reveal(context.data.get('reason') ?? null))).slice(0, TEXT_SHOWN)
  const stream = ['deploy_stderr', 'deploy_stdout'].find((name) => truthy(outputsOf(context).get(name) ?? null))
  const tail =
    stream &&
    secrets
      .scrub(str(outputsOf(context).get(stream) ?? null))
      .trim()
      .slice(-TEXT_SHOWN)
  return new Failure(
    'Rejected',
    `the deployment failed on ${action}: ${reason}${tail ? `. ${stream} ends: ${tail}` : ''}`,
  )
}

/** An adopted server's agent polls Heat, or another HeatStack, until someone sets it up anew. */
function mayPollElsewhere(context: DeploymentContext): boolean {
  return context.foreign || context.peer(context.properties.server)?.data.has('adopted') === true
}

/** Gives the guest the config for this action, if it has one, and waits for the answer. */
export async function runAction(context: DeploymentContext, action: Action): Promise<void> {
  const config = configOf(context)
  if (!config) {
    throw new Failure('Template', 'config must be the get_resource of a config in this stack', { property: 'config' })
  }
  if (action === 'CREATE') checkServer(context)
  if (!runsOn(context, config, action)) {
    if (context.data.has('round')) await context.save({ round: undefined })
    return
  }
  await publish(context, config, action)
  const caveat = mayPollElsewhere(context)
    ? '; the server was adopted, so its agent may still poll its former stack'
    : ''
  context.waitingFor(
    hasPlaceholderServer(context)
      ? `a signal through Heat's API, because "${context.properties.server}" is no server of this stack`
      : `the server's os-collect-config to run the ${action} deployment and signal back${caveat}`,
  )
  const requireRunning = serverCheck(context, context.properties.server, action === 'DELETE')
  for (let nextCheckAt = 0; context.data.get('status') === 'IN_PROGRESS';) {
    if (action !== 'DELETE' || context.clock.now() < nextCheckAt) await context.nextSignal(SERVER_CHECK_MILLIS)
    else if (await serverIsGone(context)) return
    else nextCheckAt = context.clock.now() + SERVER_CHECK_MILLIS
    if (context.data.get('status') === 'IN_PROGRESS') await requireRunning()
  }
  if (context.foreign && !context.data.has('answered')) await context.save({ answered: true })
  if (context.data.get('status') !== 'FAILED') return
  // The next try at this action runs the config again. A failed creation is replaced instead.
  if (action !== 'CREATE') await context.save({ round: undefined })
  throw failure(context, action)
}

/**
 * A guest that never answered the creation will not answer this either, and must not hold the stack's deletion up. Nor
 * will the guest of an adopted deployment that has not answered this stack once.
 */
export async function runDelete(context: DeploymentContext): Promise<void> {
  const { data, properties } = context
  const neverAnswered = context.foreign
    ? !data.has('answered')
    : data.get('action') === 'CREATE' && data.get('status') === 'IN_PROGRESS'
  const server = context.peer(properties.server)
  if (!neverAnswered && server && takesDeployments(server) && configOf(context)) await runAction(context, 'DELETE')
}
