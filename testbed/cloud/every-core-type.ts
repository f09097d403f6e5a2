const ref = (name: string) => ({ get_resource: name })

export interface Variant {
  /** Changing it replaces the server, which hands over its port, address and volume. */
  readonly userData: string
  /** Changing it replaces the spare network's subnet, and renames things in place. */
  readonly edition: number
  /** Adds a resource that fails after all the others are done. */
  readonly broken?: boolean
}

/** One of each core cloud type, wired together. `name` keeps its key pair apart from those of other tests. */
export function everyCoreType(name: string, { userData, edition, broken = false }: Variant) {
  const resources = {
    net: { type: 'OS::Neutron::Net', properties: { name: `${name}-${edition}`, tags: [`e${edition}`] } },
    subnet: { type: 'OS::Neutron::Subnet', properties: { network: ref('net'), cidr: '10.71.0.0/24' } },
    spare: { type: 'OS::Neutron::Net' },
    spare_subnet: { type: 'OS::Neutron::Subnet', properties: { network: ref('spare'), cidr: `10.72.${edition}.0/24` } },
    router: { type: 'OS::Neutron::Router', properties: { external_gateway_info: { network: 'public' } } },
    uplink: { type: 'OS::Neutron::RouterInterface', properties: { router: ref('router'), subnet: ref('subnet') } },
    guard: {
      type: 'OS::Neutron::SecurityGroup',
      properties: { rules: [{ protocol: 'tcp', port_range_min: 80 + edition, port_range_max: 90 }] },
    },
    guard2: { type: 'OS::Neutron::SecurityGroup' },
    rule: {
      type: 'OS::Neutron::SecurityGroupRule',
      properties: { security_group: ref('guard2'), port_range_min: edition, port_range_max: 22 },
    },
    port: {
      type: 'OS::Neutron::Port',
      properties: { network: ref('net'), fixed_ips: [{ ip_address: '10.71.0.9' }], security_groups: [ref('guard')] },
    },
    address: { type: 'OS::Neutron::FloatingIP', properties: { floating_network: 'public' } },
    association: {
      type: 'OS::Neutron::FloatingIPAssociation',
      depends_on: 'uplink',
      properties: { floatingip_id: ref('address'), port_id: ref('port') },
    },
    key: { type: 'OS::Nova::KeyPair', properties: { name } },
    placement: { type: 'OS::Nova::ServerGroup', properties: { policies: ['soft-affinity'] } },
    server: {
      type: 'OS::Nova::Server',
      properties: {
        image: 'cirros',
        flavor: 'm1.tiny',
        key_name: ref('key'),
        scheduler_hints: { group: ref('placement') },
        user_data_format: 'RAW',
        user_data: userData,
        networks: [{ port: ref('port') }, { subnet: ref('subnet') }],
      },
    },
    disk: { type: 'OS::Cinder::Volume', properties: { size: 1, name: `${name}-${edition}` } },
    mount: {
      type: 'OS::Cinder::VolumeAttachment',
      properties: { instance_uuid: ref('server'), volume_id: ref('disk') },
    },
  }
  const last = { type: 'OS::Heat::TestResource', depends_on: Object.keys(resources), properties: { fail: true } }
  const outputs = {
    port_holder: { value: { get_attr: ['port', 'show', 'device_id'] } },
    disk_holder: { value: { get_attr: ['disk', 'show', 'attachments', 0, 'server_id'] } },
    address_target: { value: { get_attr: ['address', 'show', 'fixed_ip_address'] } },
  }
  return { heat_template_version: '2021-04-16', resources: broken ? { ...resources, last } : resources, outputs }
}

/** What it adds to a project, by collection. The ports are its own, the server's and the router interface's. */
export const CORE_OBJECTS = {
  networks: 2,
  subnets: 2,
  routers: 1,
  ports: 3,
  floatingips: 1,
  'security-groups': 2,
  'security-group-rules': 6,
  'os-keypairs': 1,
  'os-server-groups': 1,
  servers: 1,
  volumes: 1,
}
