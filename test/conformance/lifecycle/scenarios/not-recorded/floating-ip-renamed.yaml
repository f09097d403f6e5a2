description: 'A floating IP''s resource is renamed, so a new address takes over its port: undone, then for good.'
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
        cidr: 10.49.0.0/24
    router:
      type: OS::Neutron::Router
      properties: {external_gateway_info: {network: public}}
    uplink:
      type: OS::Neutron::RouterInterface
      properties: {router: {get_resource: router}, subnet: {get_resource: subnet}}
    port:
      type: OS::Neutron::Port
      properties:
        network: {get_resource: net}
        fixed_ips: [{subnet: {get_resource: subnet}, ip_address: 10.49.0.10}]
    address:
      type: OS::Neutron::FloatingIP
      condition: {not: changed}
      depends_on: uplink
      properties: {floating_network: public, port_id: {get_resource: port}}
    renamed:
      type: OS::Neutron::FloatingIP
      condition: changed
      depends_on: uplink
      properties: {floating_network: public, port_id: {get_resource: port}}
    failure:
      type: OS::Heat::TestResource
      condition: broken
      depends_on: renamed
      properties: {fail: true}
  outputs:
    points_at: {value: {if: [changed, {get_attr: [renamed, show, fixed_ip_address]}, {get_attr: [address, show, fixed_ip_address]}]}}
steps:
- create: {}
  expect:
    status: CREATE_COMPLETE
    resources: {address: created, net: created, port: created, router: created, subnet: created, uplink: created}
    outputs: {points_at: 10.49.0.10}
- update:
    parameters: {changed: true, broken: true}
    rollback: true
  expect:
    status: ROLLBACK_COMPLETE
    resources: {address: kept, net: kept, port: kept, router: kept, subnet: kept, uplink: kept}
    outputs: {points_at: 10.49.0.10}
    failed_path: failure
    reason_contains: Test resource failed
- update:
    parameters: {broken: false}
  expect:
    status: UPDATE_COMPLETE
    resources: {address: deleted, net: kept, port: kept, renamed: created, router: kept, subnet: kept, uplink: kept}
    outputs: {points_at: 10.49.0.10}
- delete: true
  expect:
    status: DELETE_COMPLETE
    resources: {net: deleted, port: deleted, renamed: deleted, router: deleted, subnet: deleted, uplink: deleted}
