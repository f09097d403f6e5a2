import { ACCOUNTS, ADMIN, DEMO, TIGHT } from './accounts.ts'
import { addType, DEFAULT_TYPE } from './cinder/volume-types.ts'
import { addImage } from './glance.ts'
import { networks } from './neutron/networks.ts'
import { addInterface } from './neutron/router-interfaces.ts'
import { routers } from './neutron/routers.ts'
import { addDefaultGroup } from './neutron/security-groups.ts'
import { subnets } from './neutron/subnets.ts'
import type { Simulation } from './simulation.ts'

/** The same names, addresses and quotas as the lab's. */
export function seed(simulation: Simulation): void {
  const admin = { simulation, who: ADMIN }
  const demo = { simulation, who: DEMO }
  for (const name of ['cirros', 'Ubuntu 24.04']) addImage(admin, name, { visibility: 'public' })
  addType(admin, { name: DEFAULT_TYPE, extra_specs: {} })
  for (const who of ACCOUNTS) addDefaultGroup({ simulation, who })
  for (const kind of ['instances', 'network', 'volumes']) simulation.setQuota(TIGHT.projectId, kind, 2)

  const outside = networks.create(admin, { name: 'public', 'router:external': true }).id
  const block = { ip_version: 4, cidr: '198.18.0.0/16', enable_dhcp: false }
  subnets.create(admin, { name: 'public-subnet', network_id: outside, ...block })
  const network_id = networks.create(demo, { name: 'private' }).id
  const subnet = subnets.create(demo, { name: 'private-subnet', network_id, ip_version: 4, cidr: '10.0.0.0/20' })
  const router = routers.create(demo, { name: 'router', external_gateway_info: { network_id: outside } })
  addInterface(demo, router, { subnet_id: subnet.id })
}
