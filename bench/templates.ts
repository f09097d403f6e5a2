import { readFileSync } from 'node:fs'
import { join } from 'node:path'

export function hot(body: object): string {
  return JSON.stringify({ heat_template_version: '2021-04-16', ...body })
}

export function numbered<T>(count: number, make: (index: number) => T): T[] {
  return Array.from({ length: count }, (_, index) => make(index))
}

export function value(of: unknown): object {
  return { type: 'OS::Heat::Value', properties: { value: of } }
}

function numberedValues(count: number): Record<string, object> {
  return Object.fromEntries(numbered(count, (index) => [`v${index}`, value(index)]))
}

export function independentValues(count: number): string {
  return hot({ resources: numberedValues(count) })
}

export function chainOfValues(count: number, more: object = {}): string {
  const link = (index: number): object => value(index === 0 ? 'first' : { get_attr: [`v${index - 1}`, 'value'] })
  return hot({ resources: Object.fromEntries(numbered(count, (index) => [`v${index}`, link(index)])), ...more })
}

export function group(count: number, member: object, more: object = {}): object {
  return { type: 'OS::Heat::ResourceGroup', properties: { count, resource_def: member, ...more } }
}

/** The member that the parameter `replaced` names is exchanged for a new one. */
export function groupOfValues(count: number): string {
  const removals = [{ resource_list: { get_param: 'replaced' } }]
  return hot({
    parameters: { replaced: { type: 'json', default: [] } },
    resources: { group: group(count, value('member %index%'), { removal_policies: removals }) },
  })
}

/** The parameter `text` goes through one value to the output `text`. The group does not depend on it. */
export function valueBesideGroup(count: number): string {
  return hot({
    parameters: { text: { type: 'string', default: 'first' } },
    resources: { single: value({ get_param: 'text' }), group: group(count, value('member %index%')) },
    outputs: { text: { value: { get_attr: ['single', 'value'] } } },
  })
}

/** `count` values, and a group of as many that depends on all of them. */
export function groupAfterValues(count: number): string {
  const values = numberedValues(count)
  return hot({ resources: { ...values, group: { ...group(count, value('member')), depends_on: Object.keys(values) } } })
}

export const SERVERS = 10

/** Five resources for a routed network, and five for each server with its port, floating IP and attached volume. */
export function routedServers(count: number = SERVERS): string {
  const get = (name: string): object => ({ get_resource: name })
  const machine = (n: number): object => ({
    [`port${n}`]: {
      type: 'OS::Neutron::Port',
      properties: { network: get('net'), fixed_ips: [{ subnet: get('subnet') }], security_groups: [get('group')] },
    },
    [`server${n}`]: {
      type: 'OS::Nova::Server',
      properties: {
        image: 'cirros',
        flavor: 'm1.tiny',
        networks: [{ port: get(`port${n}`) }],
        ...(n === 0 && { metadata: { role: { get_param: 'role' } } }),
      },
    },
    [`address${n}`]: {
      type: 'OS::Neutron::FloatingIP',
      properties: { floating_network: 'public', port_id: get(`port${n}`) },
    },
    [`volume${n}`]: { type: 'OS::Cinder::Volume', properties: { size: 1 } },
    [`attachment${n}`]: {
      type: 'OS::Cinder::VolumeAttachment',
      properties: { instance_uuid: get(`server${n}`), volume_id: get(`volume${n}`) },
    },
  })
  const shared = {
    net: { type: 'OS::Neutron::Net' },
    subnet: { type: 'OS::Neutron::Subnet', properties: { network: get('net'), cidr: '10.9.0.0/24' } },
    router: { type: 'OS::Neutron::Router', properties: { external_gateway_info: { network: 'public' } } },
    interface: { type: 'OS::Neutron::RouterInterface', properties: { router: get('router'), subnet: get('subnet') } },
    group: { type: 'OS::Neutron::SecurityGroup' },
  }
  return hot({
    parameters: { role: { type: 'string', default: 'web' } },
    resources: Object.fromEntries([shared, ...numbered(count, machine)].flatMap((part) => Object.entries(part))),
  })
}

/** A network, a subnet, four ports and four servers. */
export function tenResources(): string {
  return readFileSync(join(import.meta.dirname, 'ten-resources.yaml'), 'utf8')
}
