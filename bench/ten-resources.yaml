heat_template_version: 2021-04-16
parameters:
  role: {type: string, default: web}
resources:
  net:
    type: OS::Neutron::Net
  subnet:
    type: OS::Neutron::Subnet
    properties: {network: {get_resource: net}, cidr: 10.9.0.0/24}
  port0:
    type: OS::Neutron::Port
    properties: {network: {get_resource: net}}
  server0:
    type: OS::Nova::Server
    properties:
      image: cirros
      flavor: m1.tiny
      networks: [{port: {get_resource: port0}}]
      metadata: {role: {get_param: role}}
  port1:
    type: OS::Neutron::Port
    properties: {network: {get_resource: net}}
  server1:
    type: OS::Nova::Server
    properties:
      image: cirros
      flavor: m1.tiny
      networks: [{port: {get_resource: port1}}]
      metadata: {role: {get_param: role}}
  port2:
    type: OS::Neutron::Port
    properties: {network: {get_resource: net}}
  server2:
    type: OS::Nova::Server
    properties:
      image: cirros
      flavor: m1.tiny
      networks: [{port: {get_resource: port2}}]
      metadata: {role: {get_param: role}}
  port3:
    type: OS::Neutron::Port
    properties: {network: {get_resource: net}}
  server3:
    type: OS::Nova::Server
    properties:
      image: cirros
      flavor: m1.tiny
      networks: [{port: {get_resource: port3}}]
      metadata: {role: {get_param: role}}
outputs:
  address: {value: {get_attr: [port0, fixed_ips, 0, ip_address]}}
