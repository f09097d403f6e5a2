import { Table } from './table.ts'

/** Each row is stored as the API shows it, without the fields that follow from other rows. */
export interface Row {
  readonly id: string
  readonly project_id: string
  readonly tenant_id: string
  readonly created_at: string
  updated_at: string
  revision_number: number
  description: string
  tags: string[]
}

export interface Network extends Row {
  name: string
  admin_state_up: boolean
  shared: boolean
  'router:external': boolean
  port_security_enabled: boolean
}

export interface Pool {
  start: string
  end: string
}

export interface Subnet extends Row {
  name: string
  network_id: string
  cidr: string
  ip_version: number
  gateway_ip: string | null
  allocation_pools: Pool[]
  ipv6_address_mode: string | null
  ipv6_ra_mode: string | null
}

export interface FixedIp {
  subnet_id: string
  ip_address: string
}

export interface Port extends Row {
  name: string
  network_id: string
  mac_address: string
  fixed_ips: FixedIp[]
  device_id: string
  device_owner: string
  status: string
  security_groups: string[]
  port_security_enabled: boolean
  allowed_address_pairs: { ip_address: string; mac_address: string }[]
  dns_name: string
}

export interface Router extends Row {
  name: string
  routes: { destination: string; nexthop: string }[]
  /** As last requested. The gateway's port has the rest. */
  external_gateway_info?: { enable_snat?: boolean } | null
}

export interface FloatingIp extends Row {
  floating_network_id: string
  floating_ip_address: string
  port_id: string | null
  fixed_ip_address: string | null
  router_id: string | null
}

export interface SecurityGroup extends Row {
  name: string
  stateful: boolean
}

export interface Rule extends Row {
  security_group_id: string
  direction: string
  ethertype: string
  protocol: string | null
  port_range_min: number | null
  port_range_max: number | null
  remote_ip_prefix: string | null
  remote_group_id: string | null
  remote_address_group_id: string | null
}

export interface NeutronTables {
  readonly networks: Table<Network>
  readonly subnets: Table<Subnet>
  readonly ports: Table<Port>
  readonly routers: Table<Router>
  readonly floatingIps: Table<FloatingIp>
  readonly groups: Table<SecurityGroup>
  readonly rules: Table<Rule>
}

/** An index that is named like a list filter also serves that filter. */
export function neutronTables(): NeutronTables {
  const common = { description: (row: Row) => row.description, project_id: (row: Row) => row.project_id }
  const named = { name: (row: { name: string }) => row.name, ...common }
  return {
    networks: new Table<Network>(named),
    subnets: new Table<Subnet>({ network_id: (row) => row.network_id, ...named }),
    ports: new Table<Port>({
      device_id: (row) => row.device_id,
      network_id: (row) => row.network_id,
      security_groups: (row) => row.security_groups,
      subnet: (row) => row.fixed_ips.map((ip) => ip.subnet_id),
      address: (row) => row.fixed_ips.map((ip) => `${ip.subnet_id} ${ip.ip_address}`),
      mac: (row) => `${row.network_id} ${row.mac_address}`,
      ...named,
    }),
    routers: new Table<Router>(named),
    floatingIps: new Table<FloatingIp>({ port_id: (row) => row.port_id, router_id: (row) => row.router_id, ...common }),
    groups: new Table<SecurityGroup>(named),
    rules: new Table<Rule>({
      security_group_id: (row) => row.security_group_id,
      remote_group_id: (row) => row.remote_group_id,
      ...common,
    }),
  }
}
