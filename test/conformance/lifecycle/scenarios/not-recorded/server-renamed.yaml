description: 'A server''s resource is renamed, so its port and volume go to a new server: undone, then for good.'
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
        cidr: 10.48.0.0/24
    port:
      type: OS::Neutron::Port
      properties:
        network: {get_resource: net}
        fixed_ips: [{subnet: {get_resource: subnet}, ip_address: 10.48.0.10}]
    server:
      type: OS::Nova::Server
      condition: {not: changed}
      properties:
        image: cirros
        flavor: m1.tiny
        networks: [{port: {get_resource: port}}]
    renamed:
      type: OS::Nova::Server
      condition: changed
      properties:
        image: cirros
        flavor: m1.tiny
        networks: [{port: {get_resource: port}}]
    data:
      type: OS::Cinder::Volume
      properties: {size: 1}
    attachment:
      type: OS::Cinder::VolumeAttachment
      properties:
        instance_uuid: {if: [changed, {get_resource: renamed}, {get_resource: server}]}
        volume_id: {get_resource: data}
    failure:
      type: OS::Heat::TestResource
      condition: broken
      depends_on: attachment
      properties: {fail: true}
  outputs:
    port_on_server:
      value:
        yaql:
          expression: $.data[0] = $.data[1]
          data:
          - {get_attr: [port, show, device_id]}
          - {if: [changed, {get_resource: renamed}, {get_resource: server}]}
    volume_on_server:
      value:
        yaql:
          expression: $.data[0].select($.server_id).toList() = [$.data[1]]
          data:
          - {get_attr: [data, show, attachments]}
          - {if: [changed, {get_resource: renamed}, {get_resource: server}]}
steps:
- create: {}
  expect:
    status: CREATE_COMPLETE
    resources: {attachment: created, data: created, net: created, port: created, server: created, subnet: created}
    outputs: {port_on_server: true, volume_on_server: true}
- update:
    parameters: {changed: true, broken: true}
    rollback: true
  expect:
    status: ROLLBACK_COMPLETE
    resources: {attachment: kept, data: kept, net: kept, port: kept, server: kept, subnet: kept}
    outputs: {port_on_server: true, volume_on_server: true}
    failed_path: failure
    reason_contains: Test resource failed
- update:
    parameters: {broken: false}
  expect:
    status: UPDATE_COMPLETE
    resources: {attachment: kept, data: kept, net: kept, port: kept, renamed: created, server: deleted, subnet: kept}
    outputs: {port_on_server: true, volume_on_server: true}
- delete: true
  expect:
    status: DELETE_COMPLETE
    resources: {attachment: deleted, data: deleted, net: deleted, port: deleted, renamed: deleted, subnet: deleted}
