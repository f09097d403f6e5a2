heat_template_version: 2021-04-16

description: Web servers behind a load balancer with a public address, and a database server with a volume.

parameters:
  image: {type: string, default: cirros, constraints: [custom_constraint: glance.image]}
  external_network: {type: string, default: public, constraints: [custom_constraint: neutron.network]}
  cidr: {type: string, constraints: [custom_constraint: net_cidr]}
  clients:
    type: string
    description: The addresses that may reach the site.
    default: 0.0.0.0/0
  web_servers: {type: number, constraints: [range: {min: 1}]}
  web_flavor: {type: string, constraints: [custom_constraint: nova.flavor]}
  database_flavor: {type: string, constraints: [custom_constraint: nova.flavor]}
  database_size: {type: number, description: In GiB. It can grow in place.}
  monitored:
    type: boolean
    description: Whether the load balancer stops using a web server that fails.

conditions:
  monitored: {get_param: monitored}

resources:
  network:
    type: OS::Neutron::Net

  subnet:
    type: OS::Neutron::Subnet
    properties:
      network: {get_resource: network}
      cidr: {get_param: cidr}

  router:
    type: OS::Neutron::Router
    properties:
      external_gateway_info: {network: {get_param: external_network}}

  router_interface:
    type: OS::Neutron::RouterInterface
    properties:
      router: {get_resource: router}
      subnet: {get_resource: subnet}

  web_security_group:
    type: OS::Neutron::SecurityGroup
    properties:
      rules:
        - {protocol: tcp, port_range_min: 80, port_range_max: 80, remote_ip_prefix: {get_param: cidr}}

  database_security_group:
    type: OS::Neutron::SecurityGroup
    properties:
      rules:
        - protocol: tcp
          port_range_min: 5432
          port_range_max: 5432
          remote_mode: remote_group_id
          remote_group_id: {get_resource: web_security_group}

  load_balancer:
    type: OS::Octavia::LoadBalancer
    properties:
      vip_subnet: {get_resource: subnet}

  listener:
    type: OS::Octavia::Listener
    properties:
      loadbalancer: {get_resource: load_balancer}
      protocol: HTTP
      protocol_port: 80
      allowed_cidrs: [{get_param: clients}]

  pool:
    type: OS::Octavia::Pool
    properties:
      listener: {get_resource: listener}
      protocol: HTTP
      lb_algorithm: ROUND_ROBIN

  monitor:
    type: OS::Octavia::HealthMonitor
    condition: monitored
    properties:
      pool: {get_resource: pool}
      type: HTTP
      delay: 5
      timeout: 3
      max_retries: 3

  public_address:
    type: OS::Neutron::FloatingIP
    depends_on: router_interface
    properties:
      floating_network: {get_param: external_network}
      port_id: {get_attr: [load_balancer, vip_port_id]}

  web:
    type: OS::Heat::ResourceGroup
    # The boot scripts install packages, which needs the way out.
    depends_on: router_interface
    update_policy:
      rolling_update: {max_batch_size: 1}
    properties:
      count: {get_param: web_servers}
      resource_def:
        type: lib/web-server.yaml
        properties:
          image: {get_param: image}
          flavor: {get_param: web_flavor}
          network: {get_resource: network}
          subnet: {get_resource: subnet}
          security_group: {get_resource: web_security_group}
          pool: {get_resource: pool}
          database_address: {get_attr: [database_port, fixed_ips, 0, ip_address]}

  database_port:
    type: OS::Neutron::Port
    properties:
      network: {get_resource: network}
      fixed_ips: [subnet: {get_resource: subnet}]
      security_groups: [{get_resource: database_security_group}]

  database_volume:
    type: OS::Cinder::Volume
    properties:
      size: {get_param: database_size}

  database:
    type: OS::Nova::Server
    depends_on: router_interface
    properties:
      image: {get_param: image}
      flavor: {get_param: database_flavor}
      networks:
        - port: {get_resource: database_port}
      user_data_format: RAW
      user_data:
        str_replace:
          template: {get_file: scripts/database.sh}
          params:
            __VOLUME__: {get_resource: database_volume}

  database_attachment:
    type: OS::Cinder::VolumeAttachment
    properties:
      instance_uuid: {get_resource: database}
      volume_id: {get_resource: database_volume}

outputs:
  url:
    value: {list_join: ['', ['http://', {get_attr: [public_address, floating_ip_address]}]]}
  web_addresses:
    value: {get_attr: [web, address]}
  database_address:
    value: {get_attr: [database_port, fixed_ips, 0, ip_address]}
