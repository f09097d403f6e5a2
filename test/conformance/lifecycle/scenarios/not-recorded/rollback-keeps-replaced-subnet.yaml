description: An update replaces an unused subnet and fails on a new port; rollback gives the first subnet back.
template: |
  heat_template_version: 2021-04-16
  parameters:
    cidr: {type: string, default: 10.41.0.0/24}
    broken: {type: boolean, default: false}
  conditions:
    broken: {get_param: broken}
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
      condition: broken
      depends_on: subnet
      properties:
        network: {get_resource: net}
        fixed_ips: [{ip_address: 10.41.9.9}]
  outputs:
    cidr: {value: {get_attr: [subnet, show, cidr]}}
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
    resources: {net: created, subnet: created}
    outputs: {cidr: 10.41.0.0/24, only_subnet: true}
- update:
    parameters: {cidr: 10.41.1.0/24, broken: true}
    rollback: true
  expect:
    status: ROLLBACK_COMPLETE
    resources: {net: kept, subnet: kept}
    outputs: {cidr: 10.41.0.0/24, only_subnet: true}
    failed_path: port
    reason_contains: is not a valid IP
- delete: true
  expect:
    status: DELETE_COMPLETE
    resources: {net: deleted, subnet: deleted}
