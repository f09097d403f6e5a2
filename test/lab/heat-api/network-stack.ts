import { api } from '../../../testbed/cloud/cloud.ts'
import type { ServedProject } from './served-project.ts'

/** A template with a parameter of each type, which clients send and read back in ways of their own. */
export const NETWORK_TEMPLATE = `heat_template_version: 2018-08-31
description: A network with one subnet
parameters:
  network_name: {type: string, label: Network name, description: What the network is called}
  cidr: {type: string, default: 10.9.0.0/24}
  length: {type: number, default: 12, constraints: [{range: {min: 8, max: 64}}]}
  dhcp: {type: boolean, default: false}
  dns: {type: comma_delimited_list, default: '10.9.0.2,10.9.0.3'}
  extra: {type: json, default: {tier: web}}
resources:
  network:
    type: OS::Neutron::Net
    properties: {name: {get_param: network_name}}
  subnet:
    type: OS::Neutron::Subnet
    properties:
      network: {get_resource: network}
      cidr: {get_param: cidr}
      enable_dhcp: {get_param: dhcp}
      dns_nameservers: {get_param: dns}
  token:
    type: OS::Heat::RandomString
    properties: {length: {get_param: length}}
outputs:
  network_id: {description: The id of the network, value: {get_resource: network}}
  token: {value: {get_attr: [token, value]}}
  tier: {value: {get_param: [extra, tier]}}
`

/** The project's networks, as Neutron has them. */
export async function networksOf({ cloud, variables }: ServedProject): Promise<{ id: unknown; name: unknown }[]> {
  const query = { project_id: variables.OS_PROJECT_ID }
  return (await api(cloud, 'network').list(['networks'], 'networks', { query })).map(({ id, name }) => ({ id, name }))
}
