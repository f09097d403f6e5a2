description: 'A subnet gets another range while a server has an address in it: undone, then for good.'
template: |
  heat_template_version: 2021-04-16
  parameters:
    cidr: {type: string, default: 10.51.0.0/24}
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
    server:
      type: OS::Nova::Server
      properties:
        image: cirros
        flavor: m1.tiny
        networks: [{subnet: {get_resource: subnet}}]
    failure:
      type: OS::Heat::TestResource
      condition: broken
      depends_on: server
      properties: {fail: true}
  outputs:
    ranges:
      value:
        yaql:
          expression: $.data[0][$.data[1]].select($.substring(0, 7)).toList()
          data: [{get_attr: [server, networks]}, {get_resource: net}]
steps:
- create: {}
  expect:
    status: CREATE_COMPLETE
    resources: {net: created, server: created, subnet: created}
    outputs:
      ranges: [10.51.0]
- update:
    parameters: {cidr: 10.51.1.0/24, broken: true}
    rollback: true
  expect:
    status: ROLLBACK_COMPLETE
    resources: {net: kept, server: kept, subnet: kept}
    outputs:
      ranges: [10.51.0]
    failed_path: failure
    reason_contains: Test resource failed
- update:
    parameters: {broken: false}
  expect:
    status: UPDATE_COMPLETE
    resources: {net: kept, server: kept, subnet: replaced}
    outputs:
      ranges: [10.51.1]
- delete: true
  expect:
    status: DELETE_COMPLETE
    resources: {net: deleted, server: deleted, subnet: deleted}
