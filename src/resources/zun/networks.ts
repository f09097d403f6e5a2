import { Failure } from '../../engine/model/failure.ts'
import type { JsonObject } from '../../hot/value/plain.ts'
import { objectIn, objectsIn } from '../../openstack/http/fields.ts'
import { neutron } from '../clients/neutron/api.ts'
import { canonicalAddress } from '../common/addresses.ts'
import { pollWithin } from '../common/limited-poll.ts'
import { textOf } from '../common/response.ts'
import type { SeparateProperty } from '../rest/declaration.ts'
import { HOST_MILLIS, listActions, SEE_LOGS, zun } from './client.ts'
import type { ContainerContext, ContainerSchema, Network } from './container-schema.ts'

type Attachment = readonly [network: string, addresses: readonly JsonObject[]]

function attachmentsOf({ addresses }: JsonObject): Attachment[] {
  return Object.entries(objectIn(addresses)).map(([network, each]) => [network, objectsIn(each)])
}

/** `preserve_on_delete` marks a port that Zun did not make. */
function fits({ network, port, fixed_ip }: Network, [attached, addresses]: Attachment): boolean {
  if (port) return addresses.some((each) => each.port === port)
  if (attached !== network || addresses.some((each) => each.preserve_on_delete === true)) return false
  return !fixed_ip || addresses.some(({ addr }) => canonicalAddress(textOf(addr)) === canonicalAddress(fixed_ip))
}

function compare(wanted: readonly Network[], live: JsonObject): { missing: Network[]; extra: string[] } {
  const attachments = attachmentsOf(live)
  const extra = attachments.filter((each) => wanted.length > 0 && !wanted.some((entry) => fits(entry, each)))
  return {
    missing: wanted.filter((entry) => !attachments.some((each) => fits(entry, each))),
    extra: extra.map(([network]) => network),
  }
}

/** For the creating request. Zun refuses a port together with its network. */
export function netOf({ network, port, fixed_ip }: Network): JsonObject {
  if (port) return { port }
  return { network, ...(fixed_ip && { [fixed_ip.includes(':') ? 'v6-fixed-ip' : 'v4-fixed-ip']: fixed_ip }) }
}

/** A failure shows only in the container's list of actions. */
async function runAction(
  context: ContainerContext,
  action: 'network_attach' | 'network_detach',
  { network, port, fixed_ip }: Partial<Network>,
  isDone: (live: JsonObject) => boolean,
): Promise<void> {
  const [api, path] = [zun(context), ['containers', context.id]]
  const work = `${action.replace('network_', '')} ${port ? `port ${port}` : `network ${network}`}`
  const earlier = new Set((await listActions(context, context.id)).map(({ request_id }) => request_id))
  await api.post([...path, action], {}, { query: port ? { port } : { network, fixed_ip: fixed_ip || undefined } })
  let failed: JsonObject | undefined
  await pollWithin(context, `Zun to ${work}`, HOST_MILLIS, async () => {
    if (isDone(await api.get(path))) return true
    const actions = await listActions(context, context.id)
    failed = actions.find((each) => each.action === action && each.message && !earlier.has(each.request_id))
    return failed !== undefined
  })
  if (isDone(await api.get(path))) return
  const outcome = failed ? `failed to ${work}` : `accepted the request to ${work}, but has not done it`
  throw new Failure('Rejected', `For container ${context.id}, Zun ${outcome}.`, {
    requestId: textOf(failed?.request_id) || undefined,
    hint: SEE_LOGS,
  })
}

/** A container has at most one port on a network, so the old ones go first. */
async function apply(context: ContainerContext, live: JsonObject): Promise<void> {
  const { missing, extra } = compare(context.properties.networks ?? [], live)
  for (const network of extra)
    await runAction(context, 'network_detach', { network }, ({ addresses }) => !(network in objectIn(addresses)))
  for (const entry of missing)
    await runAction(context, 'network_attach', entry, (current) => compare([entry], current).missing.length === 0)
}

export const networks: SeparateProperty<ContainerSchema> = {
  sentOnCreate: true,
  apply,
  isApplied: ({ properties }, live) =>
    Object.values(compare(properties.networks ?? [], live)).every(({ length }) => length === 0),
  actual: (_, live) =>
    attachmentsOf(live).map(([network, [first]]) => ({ network, port: first?.port, fixed_ip: first?.addr })),
}

/** Each network's addresses, under both its id and its name. */
export async function namedAddresses(context: ContainerContext, live: JsonObject): Promise<JsonObject> {
  const attachments = attachmentsOf(live)
  const found = await Promise.all(attachments.map(([id]) => neutron(context).read('networks', id)))
  const result = new Map(attachments)
  for (const [index, [, addresses]] of attachments.entries()) {
    const name = textOf(found[index]?.name)
    if (name) result.set(name, [...(result.get(name) ?? []), ...addresses])
  }
  return Object.fromEntries(result)
}
