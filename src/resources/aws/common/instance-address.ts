import { Failure } from '../../../engine/model/failure.ts'
import type { JsonObject } from '../../../hot/value/plain.ts'
import { objectsIn } from '../../../openstack/http/fields.ts'
import { neutron } from '../../clients/neutron/api.ts'
import type { HookContext } from '../../common/hook-context.ts'
import { idOf, textOf } from '../../common/response.ts'

export interface InstanceAddress {
  readonly port: JsonObject
  readonly address: string
  readonly subnet: string
}

/** The first IPv4 address of its oldest port, so that the choice is the same every time. */
export async function addressOfInstance(context: HookContext, instance: string): Promise<InstanceAddress> {
  const ports = await neutron(context).list(['ports'], 'ports', { query: { device_id: instance } })
  const age = (port: JsonObject): string => textOf(port.created_at) + idOf(port)
  const found = ports
    .toSorted((a, b) => age(a).localeCompare(age(b)))
    .flatMap((port) =>
      objectsIn(port.fixed_ips).map((ip) => ({ port, address: textOf(ip.ip_address), subnet: textOf(ip.subnet_id) })),
    )
    .find(({ address }) => address.includes('.'))
  if (found) return found
  throw new Failure('Rejected', `instance ${instance} has no IPv4 address`)
}
