heat_template_version: 2021-04-16
description: Every core Neutron type, with values in the spellings that Neutron rewrites.
resources:
  net:
    type: OS::Neutron::Net
    properties:
      port_security_enabled: true
      dns_domain: example.test.
      tags: [b, a]
      value_specs: {mtu: 1400, description: the user's own}
  subnet:
    type: OS::Neutron::Subnet
    properties:
      network_id: {get_resource: net}
      cidr: 10.61.0.0/24
      gateway_ip: 10.61.0.254
      dns_nameservers: [192.0.2.2, 192.0.2.1]
      allocation_pools: [{start: 10.61.0.100, end: 10.61.0.150}, {start: 10.61.0.10, end: 10.61.0.50}]
      host_routes: [{destination: 192.0.2.0/24, nexthop: 10.61.0.253}]
      tags: [a]
  subnet6:
    type: OS::Neutron::Subnet
    properties:
      network: {get_resource: net}
      cidr: FD00:0061:0::/64
      ip_version: 6
      ipv6_address_mode: slaac
      gateway_ip: null
  router:
    type: OS::Neutron::Router
    properties:
      external_gateway_info: {network: public}
      tags: [a]
  uplink:
    type: OS::Neutron::RouterInterface
    properties: {router_id: {get_resource: router}, subnet_id: {get_resource: subnet}}
  group:
    type: OS::Neutron::SecurityGroup
    properties:
      description: the user's own
      rules:
      - {protocol: tcp, port_range_min: 22, port_range_max: 22, remote_ip_prefix: 0.0.0.0/0}
      - {protocol: 6, port_range_min: 22, port_range_max: 22}
      - {protocol: UDP, port_range_min: 1, port_range_max: 65535, remote_mode: remote_group_id}
      - {protocol: icmp, ethertype: IPv6, remote_ip_prefix: 'FD00:0::/8'}
      - {direction: egress, protocol: tcp}
  rule:
    type: OS::Neutron::SecurityGroupRule
    properties:
      security_group: {get_resource: group}
      remote_group: {get_resource: group}
      description: the user's own
      protocol: 17
      port_range_min: 53
      port_range_max: 53
  port:
    type: OS::Neutron::Port
    properties:
      network_id: {get_resource: net}
      fixed_ips: [{subnet_id: {get_resource: subnet}, ip_address: 10.61.0.20}]
      mac_address: FA:16:3E:61:00:0A
      security_groups: [{get_resource: group}, default]
      allowed_address_pairs: [{ip_address: 10.61.1.0/24}]
      dns_name: web
      propagate_uplink_status: true
      tags: [a]
  bare_port:
    type: OS::Neutron::Port
    properties: {network: {get_resource: net}, port_security_enabled: false}
  address:
    type: OS::Neutron::FloatingIP
    properties: {floating_network_id: public, port_id: {get_resource: port}, fixed_ip_address: 10.61.0.20}
  spare_address:
    type: OS::Neutron::FloatingIP
    properties: {floating_network: public}
  association:
    type: OS::Neutron::FloatingIPAssociation
    depends_on: uplink
    properties: {floatingip_id: {get_resource: spare_address}, port_id: {get_resource: bare_port}}
outputs:
  attributes:
    value:
      net: {get_attr: [net]}
      subnet: {get_attr: [subnet]}
      subnet6: {get_attr: [subnet6]}
      router: {get_attr: [router]}
      port: {get_attr: [port]}
      address: {get_attr: [address]}
  shown:
    value:
      net: {get_attr: [net, show]}
      group: {get_attr: [group, show]}
      rule: {get_attr: [rule, show]}
      bare_port: {get_attr: [bare_port, show]}
      spare_address: {get_attr: [spare_address, show]}
      uplink: {get_attr: [uplink, show]}
      association: {get_attr: [association, show]}
