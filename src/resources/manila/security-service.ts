import { string } from '../../engine/resource/schema.ts'
import { blockedBy } from '../rest/delete.ts'
import { idOf } from '../common/response.ts'
import { restResource } from '../rest/rest-resource.ts'
import { description, inNullableDescription, manila, name } from './client.ts'

export const securityService = restResource('OS::Manila::SecurityService', {
  summary: 'A directory by which share servers authenticate their clients.',
  service: 'share',
  collection: 'security-services',
  item: 'security_service',
  marking: inNullableDescription,
  holdsData: false,
  properties: {
    name,
    description,
    type: string('The kind of directory.').required().oneOf('ldap', 'kerberos', 'active_directory'),
    server: string("The directory's address or host name.").updatable(),
    domain: string("The directory's domain.").updatable(),
    dns_ip: string('The DNS server to use.').updatable(),
    user: string('The user to log in as.').updatable(),
    password: string("That user's password.").secret().updatable(),
  },
  attributes: {},
  inUseStatuses: [403, 409],
  async blockers(context) {
    const query = { security_service_id: context.id }
    const networks = await manila(context).list(['share-networks'], 'share_networks', { query })
    return networks.map((network) => blockedBy(context, { type: 'share_network', id: idOf(network) }))
  },
})
