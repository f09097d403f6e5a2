description: A subnet's CIDR changes while a port's address stays in the old range; rollback keeps both.
template: |
  heat_template_version: 2021-04-16
  parameters:
    cidr: {type: string, default: 10.44.0.0/24}
  resources:
    net:
      type: OS::Neutron::Net
    subnet:
      type: OS::Neutron::Subnet
      properties:
        network: {get_resource: net}
        cidr: {get_param: cidr}
    port:
      type: OS::Neutron::Port
      properties:
        network: {get_resource: net}
        fixed_ips: [{subnet: {get_resource: subnet}, ip_address: 10.44.0.10}]
  outputs:
    address: {value: {get_attr: [port, show, fixed_ips, 0, ip_address]}}
    only_subnet:
      value:
        yaql:
          expression: $.data[0] = $.data[1]
          data:
          - {get_attr: [net, show, subnets]}
          - [{get_resource: subnet}]
steps:
- create: {}
  expect:
    status: CREATE_COMPLETE
    resources: {net: created, port: created, subnet: created}
    outputs: {address: 10.44.0.10, only_subnet: true}
- update:
    parameters: {cidr: 10.44.1.0/24}
    rollback: true
  expect:
    status: ROLLBACK_COMPLETE
    resources: {net: kept, port: kept, subnet: kept}
    outputs: {address: 10.44.0.10, only_subnet: true}
    failed_path: port
    reason_contains: left the address 10.44.0.10 in subnet
- delete: true
  expect:
    status: DELETE_COMPLETE
    resources: {net: deleted, port: deleted, subnet: deleted}
