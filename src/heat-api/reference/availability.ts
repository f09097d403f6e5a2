import { SERVICES } from '../../resources/catalogue.ts'
import { type Caller, isAdmin } from '../identity/caller.ts'

/** The types that Heat's default policy keeps for administrators, as the services behind them do. */
const FOR_ADMINS = [
  /^OS::Keystone::/,
  /^OS::\w+::Quota$/,
  /^OS::Nova::(Flavor|HostAggregate)$/,
  /^OS::Cinder::(EncryptedVolumeType|VolumeType|QoS\w+)$/,
  /^OS::Neutron::(ProviderNet|Segment|QoS\w+)$/,
  /^OS::Manila::ShareType$/,
  /^OS::Octavia::Flavor(Profile)?$/,
]

/** By a type's name, the types of catalog entry that serve it. */
const CATALOG_TYPES = new Map(
  SERVICES.flatMap(({ endpoint, skipEndpointCheck, types }) =>
    endpoint && !skipEndpointCheck ? types.map(({ name }) => [name, endpoint.types] as const) : [],
  ),
)

export function isForAdmins(type: string): boolean {
  return FOR_ADMINS.some((pattern) => pattern.test(type))
}

/** Whether the caller's roles and cloud let them use a type. */
export function isAvailableTo(caller: Caller, type: string): boolean {
  const isServed = CATALOG_TYPES.get(type)?.some((service) => caller.services.includes(service)) ?? true
  return isServed && (isAdmin(caller) || !isForAdmins(type))
}
