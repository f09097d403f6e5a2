import { ADMIN } from '../accounts.ts'
import type { Actor } from '../service.ts'
import type { Network, Subnet } from '../tables/neutron.ts'
import { automaticAddress, isAutomatic } from './allocation.ts'
import { METADATA_OWNER } from './find.ts'
import { toAddress, toNumber } from './ip.ts'
import { ports } from './ports.ts'

/** OVN gives each network a port for its metadata service, which belongs to the network's project. */
export function addMetadataPort({ simulation }: Actor, { id, project_id }: Network): void {
  if (!simulation.newer) return
  const device = { device_id: `ovnmeta-${id}`, device_owner: METADATA_OWNER }
  ports.create({ simulation, who: ADMIN }, { network_id: id, project_id, ...device })
}

/** The port has the first free address of each subnet with DHCP. */
export function updateMetadataPort({ simulation: { neutron } }: Actor, subnet: Subnet, hasDhcp: boolean): void {
  const [port] = neutron.ports.where('device_id', `ovnmeta-${subnet.network_id}`)
  if (!port) return
  const others = port.fixed_ips.filter((ip) => ip.subnet_id !== subnet.id)
  if (!hasDhcp) neutron.ports.update(port, { fixed_ips: others })
  if (!hasDhcp || others.length < port.fixed_ips.length) return
  if (isAutomatic(subnet))
    return void neutron.ports.update(port, { fixed_ips: [...others, automaticAddress(subnet, port.mac_address)] })
  for (const { start, end } of subnet.allocation_pools) {
    for (let number = toNumber(start); number <= toNumber(end); number++) {
      const ip_address = toAddress(number, subnet.ip_version)
      if (neutron.ports.count('address', `${subnet.id} ${ip_address}`) > 0) continue
      return void neutron.ports.update(port, { fixed_ips: [...others, { subnet_id: subnet.id, ip_address }] })
    }
  }
}
