import { textOf } from '../../common/response.ts'
import { octavia } from '../../octavia/lock.ts'
import { ignoreUnlistable } from '../../rest/delete.ts'
import { probeOf } from './pools.ts'
import type { BalancerContext } from './schema.ts'

/** The names under which clouds offer the amphora provider. */
const HTTP_PROVIDERS = ['amphora', 'amphorav2', 'octavia']

function needsMoreThanTcp({ properties: { Listeners, HealthCheck } }: BalancerContext): boolean {
  const probe = HealthCheck && probeOf(HealthCheck.Target)
  return Listeners.some(
    ({ Protocol, InstancePort }) =>
      Protocol !== 'TCP' || (probe && (probe.type !== 'TCP' || probe.port !== InstancePort)),
  )
}

/** Undefined for the cloud's default. Octavia does not say which that is, so it may be OVN wherever OVN is offered. */
export async function chooseProvider(context: BalancerContext): Promise<string | undefined> {
  if (!needsMoreThanTcp(context)) return undefined
  const offered = await octavia(context).list(['lbaas', 'providers'], 'providers').catch(ignoreUnlistable)
  const names = offered.map(({ name }) => textOf(name))
  return names.includes('ovn') ? HTTP_PROVIDERS.find((name) => names.includes(name)) : undefined
}

export async function isOnOvn(context: BalancerContext): Promise<boolean> {
  return (await octavia(context).read('lbaas/loadbalancers', context.id))?.provider === 'ovn'
}
