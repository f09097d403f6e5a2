import type { Category } from '../../engine/model/failure.ts'
import { type ErrorKind, OpenStackError } from '../../openstack/http/error.ts'
import { isThrottled } from '../../openstack/http/retry.ts'
import { CloudFailure } from './cloud-failure.ts'

type Classification = readonly [category: Category, hint: string]

const BY_KIND: Record<Exclude<ErrorKind, 'status'>, Classification> = {
  settings: ['Credentials', 'Correct spec.cloud, or the Secret that it names.'],
  login: ['Credentials', 'Check the credentials in the Secret.'],
  'forbidden-address': ['Credentials', "Correct the address, or ask the operator's administrator for --allow-network."],
  certificate: [
    'Transport',
    "If the cloud has its own CA, put that certificate in the Secret's key cacert. Check the URL's scheme and host too.",
  ],
  connection: ['Transport', 'Check the address, and that the service is up and reachable from the operator.'],
  // The engine retries `Transport` failures. The category `Timeout` would fail the stack for one slow request.
  timeout: ['Transport', 'The service is overloaded, or a firewall is dropping the traffic.'],
  malformed: ['Transport', 'A proxy may be answering in place of the service. Check the endpoint.'],
  request: ['Template', 'Give the name or id of an existing object.'],
}

const QUOTA: Classification = [
  'Quota',
  'Delete what the project no longer needs, or ask for a higher quota; then retry.',
]
const CAPACITY: Classification = [
  'Capacity',
  'The cloud has none left to give. Free some, or use another pool, subnet or zone.',
]
const IN_USE: Classification = ['InUse', 'Something else is using it. Remove or detach that first.']

const UNSUPPORTED: Classification = [
  'Rejected',
  'The service, or the provider behind it, does not support this. Change what its message names, or use another provider.',
]

const BY_STATUS = new Map<number, Classification>([
  [401, ['Credentials', 'The service refused a fresh token. Check that the user and the project are enabled.']],
  [403, ['Rejected', "The cloud's policy does not let this user do that. It may need another role."]],
  [404, ['Rejected', 'The object, or one that it refers to, does not exist or belongs to another project.']],
  [406, ['Rejected', 'This cloud is too old for a feature that the template uses.']],
  [409, ['Rejected', 'The request conflicts with another object, or with the state that this one is in.']],
])

/** Neutron names its errors. */
const NEUTRON_CAPACITY =
  /^(IpAddressGenerationFailure|ExternalIpAddressExhausted|No(Network|VRID)|MacAddressGen|SubnetAllocationError)/
const NEUTRON_IN_USE = /InUse|AlreadyAllocated|AlreadyAssociated|^PortBound$|^HasRules/

/** Nova and Cinder have one status for many causes, so only their words tell these apart. */
const QUOTA_WORDS =
  /quota (has been )?(exceeded|met|reached)|exceeds? .{0,40}quota|maximum number of .{1,60} exceeded|LimitExceeded|reached the maximum clusters|is over a limit for/i
/** In Swift's words, and in those of Ceph's gateway. */
const OBJECT_STORE_QUOTA = /Reached container limit|\bTooManyBuckets\b/
const CAPACITY_WORDS =
  /no valid (host|backend)|no storage could be allocated|no more (floating )?ip|no fixed ip addresses available|unable to find any ip|not enough hosts/i
const IN_USE_WORDS = /\bin[- ]use\b|already attached|must not be .{0,40}attached|dependent snapshots/i
/** Magnum cannot show or list a cluster in the moment in which it has no node groups, as it is created or deleted. */
const MAGNUM_WITHOUT_GROUPS = /^Magnum: Invalid input for field\/attribute master_count\. Value: '0'/

function classify(error: OpenStackError): Classification {
  if (error.kind !== 'status') return BY_KIND[error.kind]
  const { status = 0, code = '' } = error.facts
  if (isThrottled(error)) return ['Transport', 'The cloud is limiting the rate of requests. Retry later.']
  if (code === 'OverQuota' || code === 'over_quota' || (status === 413 && code === 'overLimit')) return QUOTA
  if ([403, 409, 413].includes(status) && QUOTA_WORDS.test(error.message)) return QUOTA
  if (NEUTRON_CAPACITY.test(code) || CAPACITY_WORDS.test(error.message)) return CAPACITY
  if (OBJECT_STORE_QUOTA.test(error.message)) return QUOTA
  if (MAGNUM_WITHOUT_GROUPS.test(error.message))
    return ['Transport', "One of the project's clusters has no node groups. If that lasts, tell the cloud's operator."]
  if (status === 501) return UNSUPPORTED
  if (status >= 500 || status === 408) {
    return ['Transport', "The fault is on the cloud's side. If it lasts, give the request id to the cloud's operator."]
  }
  if (NEUTRON_IN_USE.test(code) || ([400, 409].includes(status) && IN_USE_WORDS.test(error.message))) return IN_USE
  return BY_STATUS.get(status) ?? ['Rejected', 'The cloud did not accept the request. Correct what its message names.']
}

/** What to fix, by the words in which a service explains a failed status. */
export function categoryOfReason(reason: string): Category {
  if (QUOTA_WORDS.test(reason)) return 'Quota'
  return CAPACITY_WORDS.test(reason) ? 'Capacity' : 'Rejected'
}

/** Turns the client's error into a CloudFailure that says what to fix. Anything else, such as an abort, passes through. */
export function rethrowCategorized(error: unknown): never {
  if (!(error instanceof OpenStackError)) throw error
  const [category, usualHint] = classify(error)
  const { status, code, requestId, answered, uncertain = false, hint = usualHint } = error.facts
  throw new CloudFailure(category, error.message, { status, code, requestId, answered, uncertain, hint })
}
