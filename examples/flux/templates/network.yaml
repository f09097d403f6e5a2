heat_template_version: 2021-04-16

resources:
  net:
    type: OS::Neutron::Net

  subnet:
    type: OS::Neutron::Subnet
    properties:
      network: {get_resource: net}
      cidr: 10.91.0.0/24

outputs:
  id:
    value: {get_resource: net}
