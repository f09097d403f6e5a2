heat_template_version: 2021-04-16
description: A file server with a group of volumes.

parameters:
  flavor:
    type: string
    default: m1.tiny
  volume_count:
    type: number
    default: 3

resources:
  net:
    type: OS::Neutron::Net
  subnet:
    type: OS::Neutron::Subnet
    properties:
      network: {get_resource: net}
      cidr: 10.90.0.0/24
  server:
    type: OS::Nova::Server
    properties:
      image: cirros
      flavor: {get_param: flavor}
      networks:
        - subnet: {get_resource: subnet}
  volumes:
    type: OS::Heat::ResourceGroup
    properties:
      count: {get_param: volume_count}
      resource_def:
        type: OS::Cinder::Volume
        properties: {size: 1}
