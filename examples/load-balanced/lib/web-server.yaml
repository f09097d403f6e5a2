heat_template_version: 2021-04-16

description: A web server and its place in the load balancer's pool.

parameters:
  image: {type: string}
  flavor: {type: string}
  network: {type: string}
  subnet: {type: string}
  security_group: {type: string}
  pool: {type: string}
  database_address: {type: string}

resources:
  port:
    type: OS::Neutron::Port
    properties:
      network: {get_param: network}
      fixed_ips: [subnet: {get_param: subnet}]
      security_groups: [{get_param: security_group}]

  server:
    type: OS::Nova::Server
    properties:
      image: {get_param: image}
      flavor: {get_param: flavor}
      networks:
        - port: {get_resource: port}
      user_data_format: RAW
      user_data:
        str_replace:
          template: {get_file: ../scripts/web.sh}
          params:
            __DATABASE__: {get_param: database_address}

  member:
    type: OS::Octavia::PoolMember
    # It joins the pool once the server is up, and leaves before the server goes.
    depends_on: server
    properties:
      pool: {get_param: pool}
      subnet: {get_param: subnet}
      address: {get_attr: [port, fixed_ips, 0, ip_address]}
      protocol_port: 80

outputs:
  address:
    value: {get_attr: [port, fixed_ips, 0, ip_address]}
