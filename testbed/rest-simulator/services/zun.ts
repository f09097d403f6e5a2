import { randomUUID } from 'node:crypto'
import { z } from 'zod'
import { accepted, NO_CONTENT, ok, parse, refuse, type Reply, requireAdmin } from '../../simulator/service.ts'
import type { Call, ServiceRules } from '../rules.ts'
import type { Fields } from '../store.ts'

const SERVICE = 'container'
const DELETABLE = ['Running', 'Created', 'Error', 'Stopped', 'Deleted', 'Dead']
const LARGEST_VOLUME = 1000
/** An attach with this address fails on the host. */
export const TAKEN_ADDRESS = '10.0.0.1'

/** By the first word of its command: what becomes of a container. Any other keeps running. */
const OUTCOMES = new Map<string, Fields>([
  ['true', { status: 'Stopped', status_detail: 'Exited(0) 1 seconds ago' }],
  ['missing', { status: 'Error', status_reason: 'Docker internal error: executable file not found in $PATH' }],
])

const text = z.string()
const updatable = { name: text.regex(/^[a-zA-Z0-9][\w.-]+$/).max(255), cpu: z.number(), memory: z.int() }
const containerShape = z
  .strictObject({
    ...updatable,
    ...Object.fromEntries(
      ['image', 'image_driver', 'image_pull_policy', 'workdir', 'hostname'].map((key) => [key, text]),
    ),
    command: z.array(text),
    environment: z.record(text, text),
    labels: z.looseObject({}),
    hints: z.looseObject({}),
    interactive: z.boolean(),
    tty: z.boolean(),
    restart_policy: z.strictObject({
      Name: z.enum(['no', 'always', 'on-failure', 'unless-stopped']),
      MaximumRetryCount: text,
    }),
    security_groups: z.array(text),
    mounts: z.array(z.strictObject({ destination: text, source: text.optional(), size: z.int().optional() })),
    nets: z.array(
      z.union([
        z.strictObject({ port: text }),
        z.strictObject({ network: text, 'v4-fixed-ip': z.ipv4().optional(), 'v6-fixed-ip': z.ipv6().optional() }),
      ]),
    ),
  })
  .partial()

function containerAt({ store }: Call, id: string): Fields {
  return store.require(SERVICE, 'containers', id).fields
}

/** No port is made in Neutron. */
function attachment({ simulation }: Call, net: Fields): [network: string, addresses: Fields[]] {
  const network = net.network ?? simulation.neutron.ports.all().find(({ id }) => id === net.port)?.network_id
  const addr = net.fixed_ip ?? net['v4-fixed-ip'] ?? net['v6-fixed-ip'] ?? '10.0.0.99'
  return [network, [{ addr, port: net.port ?? randomUUID(), preserve_on_delete: 'port' in net }]]
}

/** The API only records the action. The host does the work later, and `work` says whether that succeeded. */
function onHost({ simulation }: Call, container: Fields, name: string, work: () => unknown): Reply {
  const action: Fields = { action: name, request_id: `req-${randomUUID()}`, message: null, finish_time: null }
  container.actions.unshift(action)
  simulation.later(() => Object.assign(action, { message: work() ? null : 'Error', finish_time: 'now' }))
  return accepted()
}

/** Zun records the container before it makes the volumes. */
function run(call: Call): Reply {
  const { nets = [], mounts = [], ...given } = parse(containerShape, call.body)
  const id = randomUUID()
  const fields: Fields = {
    ...given,
    uuid: id,
    status: 'Creating',
    memory: String(given.memory ?? 512),
    cpu: given.cpu ?? 1,
    addresses: {},
  }
  Object.defineProperty(fields, 'actions', { value: [] })
  call.store.add({ service: SERVICE, path: 'containers', id, fields })
  if (mounts.some(({ size = 0 }) => size > LARGEST_VOLUME)) refuse(400, 'Volume creation failed: it exceeds the quota.')
  const outcome = OUTCOMES.get(given.command?.[0] ?? '') ?? { status: 'Running' }
  onHost(call, fields, 'create', () =>
    Object.assign(fields, call.query.get('run') === 'true' ? outcome : { status: 'Created' }, {
      addresses: Object.fromEntries(nets.map((net) => attachment(call, net))),
    }),
  )
  return accepted(fields)
}

function remove(call: Call, id: string): Reply {
  const object = call.store.require(SERVICE, 'containers', id)
  const { status } = object.fields
  if (call.query.has('force')) requireAdmin(call, 'container:delete_force')
  else if (!DELETABLE.includes(status) || (status === 'Running' && !call.query.has('stop')))
    refuse(409, `Cannot delete container ${id} in ${status} state`)
  Object.assign(object.fields, { status: 'Deleting', task_state: 'container_deleting' })
  call.simulation.later(() => call.store.remove(object))
  return NO_CONTENT
}

export const zun: ServiceRules = {
  routes: {
    'POST containers': run,
    'DELETE containers/:': remove,
    'PATCH containers/:'(call, id) {
      const { memory, ...changes } = parse(z.strictObject(updatable).partial(), call.body)
      return ok(Object.assign(containerAt(call, id), changes, memory && { memory: String(memory) }))
    },
    'GET containers/:/container_actions': (call, id) => ok({ containerActions: containerAt(call, id).actions }),
    'POST containers/:/unpause'(call, id) {
      const container = containerAt(call, id)
      return onHost(call, container, 'unpause', () => (container.status = 'Running'))
    },
    'POST containers/:/network_attach'(call, id) {
      const container = containerAt(call, id)
      const [network, addresses] = attachment(call, Object.fromEntries(call.query))
      if (network in container.addresses) refuse(400, `Network '${network}' is already connected to container '${id}'.`)
      const attach = (): unknown => addresses[0]!.addr !== TAKEN_ADDRESS && (container.addresses[network] ??= addresses)
      return onHost(call, container, 'network_attach', attach)
    },
    'POST containers/:/network_detach'(call, id) {
      const [container, network] = [containerAt(call, id), call.query.get('network')!]
      if (!(network in container.addresses)) refuse(400, `Network '${network}' is not attached to container '${id}'.`)
      return onHost(call, container, 'network_detach', () => Reflect.deleteProperty(container.addresses, network))
    },
  },
}
