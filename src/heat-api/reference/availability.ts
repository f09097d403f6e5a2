import { SERVICES } from '../../resources/catalogue.ts'
import { type Caller, isAdmin } from '../identity/caller.ts'
import { ApiError } from '../protocol/errors.ts'

/** The types that Heat's default policy keeps for administrators, as the services behind them do. */
const FOR_ADMINS = [
  /^OS::Keystone::/,
  /^OS::\w+::Quota$/,
  /^OS::Nova::(Flavor|HostAggregate)$/,
  /^OS::Cinder::(EncryptedVolumeType|VolumeType|QoS\w+)$/,
  /^OS::Neutron::(ProviderNet|Segment|QoS\w+)$/,
  /^OS::Manila::ShareType$/,
  /^OS::Octavia::(Flavor|AvailabilityZone)(Profile)?$/,
  /^OS::Blazar::Host$/,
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

function isServed({ services }: Caller, type: string): boolean {
  return CATALOG_TYPES.get(type)?.some((service) => services.includes(service)) ?? true
}

/** Throws ApiError if the caller's catalog lacks the service behind a type. */
export function checkServed(caller: Caller, type: string): void {
  if (isServed(caller, type)) return
  const service = CATALOG_TYPES.get(type)?.[0]
  throw new ApiError(400, 'ResourceTypeUnavailable', `${type} needs the ${service} service, which this cloud lacks.`)
}

/** Whether the caller's roles and cloud let them use a type. */
export function isAvailableTo(caller: Caller, type: string): boolean {
  return isServed(caller, type) && (isAdmin(caller) || !isForAdmins(type))
}
