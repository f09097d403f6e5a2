description: 'A network is replaced under its subnet, router interface, port, floating IP and server: undone, then for
  good.'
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
      condition: {not: changed}
    successor:
      type: OS::Neutron::Net
      condition: changed
    subnet:
      type: OS::Neutron::Subnet
      properties:
        network: {if: [changed, {get_resource: successor}, {get_resource: net}]}
        cidr: 10.47.0.0/24
    router:
      type: OS::Neutron::Router
      properties: {external_gateway_info: {network: public}}
    uplink:
      type: OS::Neutron::RouterInterface
      properties: {router: {get_resource: router}, subnet: {get_resource: subnet}}
    port:
      type: OS::Neutron::Port
      properties:
        network: {if: [changed, {get_resource: successor}, {get_resource: net}]}
        fixed_ips: [{subnet: {get_resource: subnet}, ip_address: 10.47.0.10}]
    address:
      type: OS::Neutron::FloatingIP
      depends_on: uplink
      properties: {floating_network: public, port_id: {get_resource: port}}
    server:
      type: OS::Nova::Server
      properties:
        image: cirros
        flavor: m1.tiny
        networks: [{port: {get_resource: port}}]
    failure:
      type: OS::Heat::TestResource
      condition: broken
      depends_on: [address, server]
      properties: {fail: true}
  outputs:
    address_on_port:
      value:
        yaql:
          expression: $.data[0] = $.data[1]
          data:
          - {get_attr: [address, show, port_id]}
          - {get_resource: port}
    port_on_server:
      value:
        yaql:
          expression: $.data[0] = $.data[1]
          data:
          - {get_attr: [port, show, device_id]}
          - {get_resource: server}
steps:
- create: {}
  expect:
    status: CREATE_COMPLETE
    resources: {address: created, net: created, port: created, router: created, server: created, subnet: created, uplink: created}
    outputs: {address_on_port: true, port_on_server: true}
- update:
    parameters: {changed: true, broken: true}
    rollback: true
  expect:
    status: ROLLBACK_COMPLETE
    resources: {address: kept, net: kept, port: kept, router: kept, server: kept, subnet: kept, uplink: kept}
    outputs: {address_on_port: true, port_on_server: true}
    failed_path: failure
    reason_contains: Test resource failed
- update:
    parameters: {broken: false}
  expect:
    status: UPDATE_COMPLETE
    resources: {address: kept, net: deleted, port: replaced, router: kept, server: kept, subnet: replaced, successor: created,
      uplink: replaced}
    outputs: {address_on_port: true, port_on_server: true}
- delete: true
  expect:
    status: DELETE_COMPLETE
    resources: {address: deleted, port: deleted, router: deleted, server: deleted, subnet: deleted, successor: deleted,
      uplink: deleted}
