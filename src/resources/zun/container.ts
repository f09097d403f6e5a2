import { Failure } from '../../engine/model/failure.ts'
import { poll } from '../../engine/resource/poll.ts'
import type { Exclusive, Health } from '../../engine/resource/resource-type.ts'
import { fromPlain, type JsonObject, toPlain } from '../../hot/value/plain.ts'
import { objectIn, objectsIn } from '../../openstack/http/fields.ts'
import { volumeKey } from '../clients/attachments.ts'
import { fixedIpExclusive } from '../common/addresses.ts'
import { healthFrom } from '../common/health.ts'
import { serialise } from '../common/metadata.ts'
import { inAddressScope } from '../common/owner-record.ts'
import { textOf } from '../common/response.ts'
import { differencesByProperty } from '../rest/comparison.ts'
import type { RestDeclaration } from '../rest/declaration.ts'
import { inLabels } from '../rest/marking.ts'
import { RestObject } from '../rest/rest-object.ts'
import { restResource } from '../rest/rest-resource.ts'
import { find } from '../rest/search.ts'
import { dropEmpty } from '../rest/unique-name.ts'
import { HOST_MILLIS, isBeingBuilt, SEE_LOGS, statusFailure, statusProblem, zun } from './client.ts'
import { splitCommand } from './command.ts'
import { deleteContainer } from './container-delete.ts'
import {
  classify,
  type ContainerContext,
  type ContainerProperties,
  type ContainerSchema,
  properties,
  validate,
} from './container-schema.ts'
import { namedAddresses, netOf, networks } from './networks.ts'

/** The end of a generated name is what makes it unique. */
function allowedName(generated: string): string {
  return generated
    .replaceAll(/[^\w.-]/g, '-')
    .slice(-255)
    .replace(/^[_.-]+/, '')
}

/** Zun would keep the container of a request that it refuses for this, and only an administrator could delete that. */
async function requireFreeVolumes(context: ContainerContext): Promise<void> {
  for (const { volume_id: id } of context.properties.mounts ?? []) {
    const volume = id ? await context.cloud.api('volume', context).read('volumes', id) : undefined
    if (!volume || volume.status === 'available' || (volume.status === 'in-use' && volume.multiattach)) continue
    throw new Failure('InUse', `Volume ${id} cannot be mounted while its status is ${textOf(volume.status)}.`, {
      blockedBy: objectsIn(volume.attachments).flatMap(({ server_id }) =>
        server_id ? [{ type: 'server', id: textOf(server_id) }] : [],
      ),
    })
  }
}

function creatingFields(given: ContainerProperties): JsonObject {
  const { command, environment, labels, hints, restart_policy, security_groups, mounts = [] } = given
  const [policy, retries] = restart_policy?.split(':') ?? []
  const groups = security_groups.filter(Boolean)
  return {
    command: command && splitCommand(command),
    environment: environment && serialise(environment),
    labels: labels && serialise(labels),
    hints: hints && toPlain(hints),
    restart_policy: policy && { Name: policy, MaximumRetryCount: retries || '0' },
    security_groups: groups.length > 0 ? groups : undefined,
    nets: given.networks?.map(netOf),
    mounts: mounts.map(({ mount_path: destination, volume_id: source, volume_size: size }) =>
      source ? { destination, source } : { destination, size },
    ),
  }
}

async function createContainer(context: ContainerContext): Promise<string> {
  await requireFreeVolumes(context)
  const fields = { ...new RestObject(declaration, context).wanted(), ...creatingFields(context.properties) }
  const body = { ...fields, ...inLabels.mark(fields, context.marker) }
  const id = textOf((await zun(context).post(['containers'], body, { query: { run: true } })).uuid)
  if (id === '') throw new Failure('Transport', 'The answer to creating a container has no id.', { uncertain: true })
  return id
}

/** As in Heat, a command that has run to its end is a success, unless the container is interactive. */
function isWell({ status }: JsonObject, { interactive }: ContainerProperties): boolean {
  return status === 'Running' || (status === 'Stopped' && !interactive)
}

async function completeCreate(context: ContainerContext): Promise<void> {
  let lastBusy = context.clock.now()
  await poll(context, `container ${context.id} to start`, async () => {
    const live = await new RestObject(declaration, context).require()
    const status = textOf(live.status)
    if (isWell(live, context.properties)) return true
    if (status === 'Stopped' || status === 'Restarting')
      throw statusFailure(live, 'Its command has ended. See why with: openstack appcontainer logs.')
    if (status !== 'Creating' && status !== 'Created') throw statusFailure(live)
    if (await isBeingBuilt(context, live)) lastBusy = context.clock.now()
    if (context.clock.now() - lastBusy < HOST_MILLIS) return false
    throw statusFailure(live, `No host is working on it. ${SEE_LOGS}`)
  })
}

/** Zun can change nothing else of a container. */
async function check(context: ContainerContext): Promise<Health> {
  const object = new RestObject(declaration, context)
  const live = await object.read()
  if (!live || isDeleting(live)) return { kind: 'missing' }
  if (['Error', 'Dead', 'Deleted'].includes(textOf(live.status)))
    return { kind: 'unhealthy', reason: statusProblem(live) }
  const { name, cpu, memory } = object.wanted()
  const differences = {
    ...differencesByProperty({ name, cpu, memory }, live),
    networks: !(await networks.isApplied(context, live)) && { actual: networks.actual(context, live) },
  }
  const isService = ['always', 'unless-stopped'].includes(context.properties.restart_policy ?? '')
  const isAsWanted = isService ? live.status === 'Running' : isWell(live, context.properties)
  return healthFrom(differences, isAsWanted ? undefined : statusProblem(live))
}

function isDeleting({ status }: JsonObject): boolean {
  return status === 'Deleting'
}

function exclusives(given: ContainerProperties): Exclusive[] {
  return [
    ...(given.mounts ?? []).flatMap(({ volume_id }) => (volume_id ? [{ key: volumeKey(volume_id) }] : [])),
    ...(given.networks ?? []).flatMap(({ network, port, fixed_ip }) => {
      if (port) return [{ key: `port:${port}` }]
      return network && fixed_ip ? [fixedIpExclusive(network, fixed_ip)] : []
    }),
  ]
}

const declaration: RestDeclaration<ContainerSchema> = {
  summary: 'An application container, which is started when it is created.',
  notRun: "The lab has no Zun. It is written from Zun's source, and tested against the simulator.",
  service: 'container',
  collection: 'containers',
  item: 'container',
  idField: 'uuid',
  holdsData: false,
  hasDisks: true,
  marking: inLabels,
  // Labels cannot be changed.
  readOnly: true,
  ownerRecord: inAddressScope(),
  properties,
  attributes: {
    addresses: 'By the id and by the name of each network: a list of maps with an "addr" and a "port".',
    name: 'Its name.',
  },
  translate: dropEmpty('name', 'command', 'workdir', 'hostname', 'restart_policy'),
  validate,
  classify,
  exclusives,
  body: (fields, { name }) => (name || !fields.name ? fields : { ...fields, name: allowedName(textOf(fields.name)) }),
  updateWith: 'patch',
  separately: { networks },
  isDeleting,
  create: createContainer,
  completeCreate,
  check,
  delete: (context) => deleteContainer(context, context.id),
  // A refused request can leave a container behind.
  async cleanUp(context) {
    for (const id of await find(new RestObject(declaration, context))) await deleteContainer(context, id)
  },
  async attribute(context, name, shown) {
    const live = objectIn(toPlain(shown))
    return fromPlain(name === 'addresses' ? await namedAddresses(context, live) : textOf(live.name))
  },
}

export const container = restResource('OS::Zun::Container', declaration)
