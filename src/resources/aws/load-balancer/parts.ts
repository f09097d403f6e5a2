import { Failure } from '../../../engine/model/failure.ts'
import type { Health, ResourceType } from '../../../engine/resource/resource-type.ts'
import { hasStatus } from '../../cloud/cloud-failure.ts'
import type { Cloud } from '../../cloud/cloud.ts'
import { octaviaService } from '../../octavia/index.ts'
import { withLock, octavia } from '../../octavia/lock.ts'
import { asStrings } from '../common/common-properties.ts'
import { addressOfInstance, type InstanceAddress } from '../common/instance-address.ts'
import { ON_OVN, poolKey, poolsOf, type Probe, probeOf } from './pools.ts'
import type { BalancerContext } from './schema.ts'
import { Part, partKeys } from '../../alias/part.ts'
import { healthFrom } from '../../common/health.ts'

/** By the first word of a part's key, in the order in which they are deleted. */
const KINDS = new Map([
  ['member', 'PoolMember'],
  ['monitor', 'HealthMonitor'],
  ['pool', 'Pool'],
  ['listener', 'Listener'],
])

/** HAProxy's default, which Heat leaves. Octavia's own is 200 alone, so a redirect would take every member out. */
const HEALTHY_STATUSES = '200-399'
const MOST_PROBES = 10

export function octaviaType(kind: string | undefined): ResourceType<Cloud> {
  const type = octaviaService.types.find(({ name }) => name === `OS::Octavia::${kind}`)
  if (type) return type
  throw new Failure('Internal', `this release has no resource type OS::Octavia::${kind}`)
}

export function part(context: BalancerContext, key: string): Part {
  return new Part(context, key, octaviaType(KINDS.get(key.slice(0, key.indexOf('-')))))
}

function keysOf({ data }: BalancerContext, kind: string): string[] {
  return partKeys(data).filter((key) => key.startsWith(`${kind}-`))
}

async function createMonitor(context: BalancerContext, listenerPort: number, pool: string): Promise<void> {
  const { HealthCheck: check } = context.properties
  if (!check) return
  const { type, path }: Probe = context.data.has(ON_OVN) ? { type: 'TCP' } : probeOf(check.Target)
  const id = await part(context, `monitor-${listenerPort}`).create({
    pool,
    type,
    ...(path !== undefined && { url_path: path, expected_codes: HEALTHY_STATUSES }),
    delay: check.Interval,
    timeout: check.Timeout,
    max_retries: Math.min(check.HealthyThreshold, MOST_PROBES),
  })
  // OS::Octavia::HealthMonitor has no property for this field.
  const body = { healthmonitor: { max_retries_down: Math.min(check.UnhealthyThreshold, MOST_PROBES) } }
  await withLock(context, context.id, () => octavia(context).put(['lbaas', 'healthmonitors', id], body))
}

/** As Heat's HAProxy does. OS::Octavia::Listener has no property for it, and a provider that cannot do it answers 501. */
async function forwardClientAddress(context: BalancerContext, id: string): Promise<void> {
  const body = { listener: { insert_headers: { 'X-Forwarded-For': 'true' } } }
  try {
    await withLock(context, context.id, () => octavia(context).put(['lbaas', 'listeners', id], body))
  } catch (error) {
    if (!hasStatus(error, 501)) throw error
  }
}

export async function createListeners(context: BalancerContext): Promise<void> {
  const isOvn = context.data.has(ON_OVN)
  const lb_algorithm = isOvn ? 'SOURCE_IP_PORT' : 'ROUND_ROBIN'
  for (const { LoadBalancerPort: listenerPort, Protocol } of context.properties.Listeners) {
    const protocol = isOvn ? 'TCP' : Protocol
    const listener = await part(context, `listener-${listenerPort}`).create({
      loadbalancer: context.id,
      protocol,
      protocol_port: listenerPort,
    })
    if (protocol === 'HTTP') await forwardClientAddress(context, listener)
    const pool = await part(context, poolKey(listenerPort)).create({ listener, protocol, lb_algorithm })
    await createMonitor(context, listenerPort, pool)
  }
}

export function memberKey(listenerPort: number, address: string): string {
  return `member-${listenerPort}-${address.replaceAll('.', '-')}`
}

export function instanceAddresses(context: BalancerContext): Promise<InstanceAddress[]> {
  const names = asStrings(context.properties.Instances)
  return Promise.all(names.map(async (name) => addressOfInstance(context, await context.lookup('nova.server', name))))
}

/** New members come before old ones go, so that traffic is not interrupted. */
export async function setMembers(context: BalancerContext): Promise<void> {
  const addresses = await instanceAddresses(context)
  const wanted = new Map<string, object>(
    poolsOf(context).flatMap(({ listenerPort, member }) =>
      addresses.map(
        ({ address, subnet }) => [memberKey(listenerPort, address), { ...member, address, subnet }] as const,
      ),
    ),
  )
  for (const [key, properties] of wanted) {
    const member = part(context, key)
    if ((await member.check()).kind === 'missing') await member.remove()
    await member.create(properties)
  }
  for (const key of keysOf(context, 'member')) if (!wanted.has(key)) await part(context, key).remove()
}

export async function removeParts(context: BalancerContext): Promise<void> {
  for (const kind of KINDS.keys()) for (const key of keysOf(context, kind)) await part(context, key).remove()
}

export async function checkParts(context: BalancerContext): Promise<Health> {
  const keys = partKeys(context.data)
  const healths = await Promise.all(keys.map((key) => part(context, key).check()))
  const missing = keys.filter((_, index) => healths[index]?.kind === 'missing')
  const missingNonMembers = missing.filter((key) => !key.startsWith('member-'))
  if (missingNonMembers.length > 0)
    return { kind: 'unhealthy', reason: `Parts of it are gone: ${missingNonMembers.join(', ')}` }
  const failed = healths.find(({ kind }) => kind === 'unhealthy')
  const actual = keys
    .filter((key) => key.startsWith('member-') && !missing.includes(key))
    .map((key) => {
      const [, port, ...octets] = key.split('-')
      return `${octets.join('.')}:${port}`
    })
  return failed ?? healthFrom({ Instances: missing.length > 0 && { actual } })
}
