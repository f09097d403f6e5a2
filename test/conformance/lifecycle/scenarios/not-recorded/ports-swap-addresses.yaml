description: 'Two ports trade their fixed addresses: undone, then for good.'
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
        cidr: 10.52.0.0/24
    left:
      type: OS::Neutron::Port
      properties:
        network: {get_resource: net}
        fixed_ips: [{ip_address: {if: [changed, 10.52.0.11, 10.52.0.10]}}]
    right:
      type: OS::Neutron::Port
      properties:
        network: {get_resource: net}
        fixed_ips: [{ip_address: {if: [changed, 10.52.0.10, 10.52.0.11]}}]
    failure:
      type: OS::Heat::TestResource
      condition: broken
      depends_on: [left, right]
      properties: {fail: true}
  outputs:
    left: {value: {get_attr: [left, show, fixed_ips, 0, ip_address]}}
    right: {value: {get_attr: [right, show, fixed_ips, 0, ip_address]}}
steps:
- create: {}
  expect:
    status: CREATE_COMPLETE
    resources: {left: created, net: created, right: created, subnet: created}
    outputs: {left: 10.52.0.10, right: 10.52.0.11}
- update:
    parameters: {changed: true, broken: true}
    rollback: true
  expect:
    status: ROLLBACK_COMPLETE
    resources: {left: kept, net: kept, right: kept, subnet: kept}
    outputs: {left: 10.52.0.10, right: 10.52.0.11}
    failed_path: failure
    reason_contains: Test resource failed
- update:
    parameters: {broken: false}
  expect:
    status: UPDATE_COMPLETE
    resources: {left: kept, net: kept, right: kept, subnet: kept}
    outputs: {left: 10.52.0.11, right: 10.52.0.10}
- delete: true
  expect:
    status: DELETE_COMPLETE
    resources: {left: deleted, net: deleted, right: deleted, subnet: deleted}
