import { numbered } from './templates.ts'

type Resource = readonly [type: string, name: string, fields: object]

function idOf([type, name]: Resource): string {
  return `\${openstack_${type}.${name}.id}`
}

/**
 * What `routedServers` describes, in OpenTofu's JSON syntax. It has no `count`, with which each attachment would wait for
 * all servers.
 */
export function routedServersConfiguration(cloud: string, count: number): string {
  const net: Resource = ['networking_network_v2', 'net', { name: 'opentofu' }]
  const subnet: Resource = ['networking_subnet_v2', 'subnet', { network_id: idOf(net), cidr: '10.9.0.0/24' }]
  const outside = '${data.openstack_networking_network_v2.public.id}'
  const router: Resource = ['networking_router_v2', 'router', { name: 'opentofu', external_network_id: outside }]
  const link: Resource = [
    'networking_router_interface_v2',
    'link',
    { router_id: idOf(router), subnet_id: idOf(subnet) },
  ]
  const group: Resource = ['networking_secgroup_v2', 'group', { name: 'opentofu' }]
  const machine = (n: number): Resource[] => {
    const wiring = { network_id: idOf(net), fixed_ip: [{ subnet_id: idOf(subnet) }], security_group_ids: [idOf(group)] }
    const port: Resource = ['networking_port_v2', `port${n}`, wiring]
    const boot = {
      name: `opentofu-${n}`,
      image_name: 'cirros',
      flavor_name: 'm1.tiny',
      network: [{ port: idOf(port) }],
    }
    const server: Resource = ['compute_instance_v2', `server${n}`, boot]
    const volume: Resource = ['blockstorage_volume_v3', `volume${n}`, { size: 1 }]
    const address = {
      pool: 'public',
      port_id: idOf(port),
      depends_on: ['openstack_networking_router_interface_v2.link'],
    }
    return [
      port,
      server,
      volume,
      ['networking_floatingip_v2', `address${n}`, address],
      ['compute_volume_attach_v2', `attachment${n}`, { instance_id: idOf(server), volume_id: idOf(volume) }],
    ]
  }
  const resources = [net, subnet, router, link, group, ...numbered(count, machine).flat()]
  return JSON.stringify({
    terraform: { required_providers: { openstack: { source: 'registry.terraform.io/hashicorp/openstack' } } },
    provider: { openstack: { cloud } },
    data: { openstack_networking_network_v2: { public: { name: 'public' } } },
    resource: resources.map(([type, name, fields]) => ({ [`openstack_${type}`]: { [name]: fields } })),
  })
}
