import { Failure } from '../../engine/model/failure.ts'
import { differingFields } from '../rest/comparison.ts'
import { limit, quotaResource } from '../rest/quota.ts'

/** Nova dropped the limits on networking in 2.36, and those on injected files in 2.57. */
const RETIRED = /^(fixed_ips|floating_ips|security_group|injected_file)/

export const quota = quotaResource('OS::Nova::Quota', {
  summary: "Limits on a project's servers. For administrators.",
  service: 'compute',
  collection: 'os-quota-sets',
  item: 'quota_set',
  defaults: (project) => ['os-quota-sets', project, 'defaults'],
  microversion: (fields) => (fields.some((field) => RETIRED.test(field)) ? '2.1' : undefined),
  forceFields: { force: true },
  // With unified limits, or no quotas at all, Nova answers 200 and stores nothing.
  verify(wanted, answered) {
    const ignored = differingFields(wanted, answered).filter((field) => !RETIRED.test(field))
    if (ignored.length === 0) return
    throw new Failure('Rejected', `Nova accepted the limits, but did not change ${ignored.join(', ')}.`, {
      property: ignored[0],
      hint: 'This cloud has unified limits, which Keystone keeps, or no quotas. Remove this resource, and use `openstack limit create`.',
    })
  },
  limits: {
    cores: limit('CPUs'),
    instances: limit('servers'),
    key_pairs: limit('key pairs of one user'),
    metadata_items: limit('metadata keys on one server'),
    ram: limit('memory, in MiB'),
    server_groups: limit('server groups'),
    server_group_members: limit('servers in one group'),
    fixed_ips: limit('fixed IPs of nova-network'),
    floating_ips: limit('floating IPs of nova-network'),
    security_groups: limit('security groups of nova-network'),
    security_group_rules: limit('rules in a security group of nova-network'),
    injected_files: limit('files injected into one server').deprecated(),
    injected_file_content_bytes: limit('bytes in an injected file').deprecated(),
    injected_file_path_bytes: limit('bytes in the path of an injected file').deprecated(),
  },
})
