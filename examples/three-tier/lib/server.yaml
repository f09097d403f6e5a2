heat_template_version: 2021-04-16

description: A server on a port of its own, so that its address survives its replacement.

parameters:
  image: {type: string}
  flavor: {type: string}
  network: {type: string}
  security_group: {type: string}
  user_data: {type: string}

resources:
  port:
    type: OS::Neutron::Port
    properties:
      network: {get_param: network}
      security_groups: [{get_param: security_group}]

  server:
    type: OS::Nova::Server
    properties:
      image: {get_param: image}
      flavor: {get_param: flavor}
      networks:
        - port: {get_resource: port}
      user_data_format: RAW
      user_data: {get_param: user_data}

outputs:
  id:
    value: {get_resource: server}
  port:
    value: {get_resource: port}
  address:
    value: {get_attr: [port, fixed_ips, 0, ip_address]}
