description: 'A server trades a port of the stack for one of its own, and keeps a third address: undone, then for good.'
template: |
  heat_template_version: 2021-04-16
  parameters:
    changed: {type: boolean, default: false}
    broken: {type: boolean, default: false}
  conditions:
    changed: {get_param: changed}
    broken: {get_param: broken}
  resources:
    net:
      type: OS::Neutron::Net
    subnet:
      type: OS::Neutron::Subnet
      properties:
        network: {get_resource: net}
        cidr: 10.50.0.0/24
    port:
      type: OS::Neutron::Port
      properties:
        network: {get_resource: net}
        fixed_ips: [{subnet: {get_resource: subnet}, ip_address: 10.50.0.10}]
    server:
      type: OS::Nova::Server
      properties:
        image: cirros
        flavor: m1.tiny
        networks:
        - {network: {get_resource: net}, fixed_ip: 10.50.0.11}
        - {if: [changed, {subnet: {get_resource: subnet}, fixed_ip: 10.50.0.12}, {port: {get_resource: port}}]}
    failure:
      type: OS::Heat::TestResource
      condition: broken
      depends_on: server
      properties: {fail: true}
  outputs:
    addresses:
      value:
        yaql:
          expression: $.data[0][$.data[1]].orderBy($).toList()
          data: [{get_attr: [server, networks]}, {get_resource: net}]
steps:
- create: {}
  expect:
    status: CREATE_COMPLETE
    resources: {net: created, port: created, server: created, subnet: created}
    outputs:
      addresses: [10.50.0.10, 10.50.0.11]
- update:
    parameters: {changed: true, broken: true}
    rollback: true
  expect:
    status: ROLLBACK_COMPLETE
    resources: {net: kept, port: kept, server: kept, subnet: kept}
    outputs:
      addresses: [10.50.0.10, 10.50.0.11]
    failed_path: failure
    reason_contains: Test resource failed
- update:
    parameters: {broken: false}
  expect:
    status: UPDATE_COMPLETE
    resources: {net: kept, port: kept, server: kept, subnet: kept}
    outputs:
      addresses: [10.50.0.11, 10.50.0.12]
- delete: true
  expect:
    status: DELETE_COMPLETE
    resources: {net: deleted, port: deleted, server: deleted, subnet: deleted}
