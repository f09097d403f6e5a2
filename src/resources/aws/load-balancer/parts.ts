import { Failure } from '../../../engine/model/failure.ts'
import type { Health, ResourceType } from '../../../engine/resource/resource-type.ts'
import type { Cloud } from '../../cloud/cloud.ts'
import { octaviaService } from '../../octavia/index.ts'
import { withLock, octavia } from '../../octavia/lock.ts'
import { texts } from '../common/common-properties.ts'
import { addressOfInstance, type InstanceAddress } from '../common/instance-address.ts'
import { poolKey, poolsOf, probeOf } from './pools.ts'
import type { Balancer } from './schema.ts'
import { Part, partKeys } from '../../alias/part.ts'

/** By the first word of a part's key, in the order in which they are deleted. */
const KINDS = new Map([
  ['member', 'PoolMember'],
  ['monitor', 'HealthMonitor'],
  ['pool', 'Pool'],
  ['listener', 'Listener'],
])

export function octaviaType(kind: string | undefined): ResourceType<Cloud> {
  const type = octaviaService.types.find(({ name }) => name === `OS::Octavia::${kind}`)
  if (type) return type
  throw new Failure('Internal', `this release has no resource type OS::Octavia::${kind}`)
}

export function part(context: Balancer, key: string): Part {
  return new Part(context, key, octaviaType(KINDS.get(key.slice(0, key.indexOf('-')))))
}

function keysOf({ data }: Balancer, kind: string): string[] {
  return partKeys(data).filter((key) => key.startsWith(`${kind}-`))
}

async function makeMonitor(context: Balancer, front: number, pool: string): Promise<void> {
  const { HealthCheck: check } = context.properties
  if (!check) return
  const { type, path } = probeOf(check.Target)
  const timing = { delay: check.Interval, timeout: check.Timeout, max_retries: check.HealthyThreshold }
  const id = await part(context, `monitor-${front}`).make({ pool, type, url_path: path, ...timing })
  // OS::Octavia::HealthMonitor has no property for this field.
  const body = { healthmonitor: { max_retries_down: check.UnhealthyThreshold } }
  await withLock(context, context.id, () => octavia(context).put(['lbaas', 'healthmonitors', id], body))
}

export async function makeListeners(context: Balancer): Promise<void> {
  for (const { LoadBalancerPort: front, Protocol: protocol } of context.properties.Listeners) {
    const listener = await part(context, `listener-${front}`).make({
      loadbalancer: context.id,
      protocol,
      protocol_port: front,
    })
    const pool = await part(context, poolKey(front)).make({ listener, protocol, lb_algorithm: 'ROUND_ROBIN' })
    await makeMonitor(context, front, pool)
  }
}

export function memberKey(front: number, address: string): string {
  return `member-${front}-${address.replaceAll('.', '-')}`
}

export function instanceAddresses(context: Balancer): Promise<InstanceAddress[]> {
  const names = texts(context.properties.Instances)
  return Promise.all(names.map(async (name) => addressOfInstance(context, await context.lookup('nova.server', name))))
}

/** New members come before old ones go, so that traffic is not interrupted. */
export async function setMembers(context: Balancer): Promise<void> {
  const addresses = await instanceAddresses(context)
  const wanted = new Map<string, object>(
    poolsOf(context).flatMap(({ front, member }) =>
      addresses.map(({ address, subnet }) => [memberKey(front, address), { ...member, address, subnet }] as const),
    ),
  )
  for (const [key, properties] of wanted) {
    const member = part(context, key)
    if ((await member.inspect()).kind === 'missing') await member.remove()
    await member.make(properties)
  }
  for (const key of keysOf(context, 'member')) if (!wanted.has(key)) await part(context, key).remove()
}

export async function removeParts(context: Balancer): Promise<void> {
  for (const kind of KINDS.keys()) for (const key of keysOf(context, kind)) await part(context, key).remove()
}

export async function inspectParts(context: Balancer): Promise<Health> {
  const keys = partKeys(context.data)
  const healths = await Promise.all(keys.map((key) => part(context, key).inspect()))
  const lost = keys.filter((_, index) => healths[index]?.kind === 'missing')
  const vital = lost.filter((key) => !key.startsWith('member-'))
  if (vital.length > 0) return { kind: 'unhealthy', reason: `Parts of it are gone: ${vital.join(', ')}` }
  const failed = healths.find(({ kind }) => kind === 'unhealthy')
  return failed ?? (lost.length > 0 ? { kind: 'changed', properties: ['Instances'] } : { kind: 'ok' })
}
