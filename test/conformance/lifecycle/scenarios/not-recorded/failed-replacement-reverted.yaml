description: A replacement server finds no host; with the old input again, the old server is back on its port.
template: |
  heat_template_version: 2021-04-16
  parameters:
    flavor: {type: string, default: m1.tiny}
    user_data: {type: string, default: one}
  resources:
    net:
      type: OS::Neutron::Net
    subnet:
      type: OS::Neutron::Subnet
      properties:
        network: {get_resource: net}
        cidr: 10.42.0.0/24
    port:
      type: OS::Neutron::Port
      properties:
        network: {get_resource: net}
        fixed_ips: [{subnet: {get_resource: subnet}, ip_address: 10.42.0.10}]
    server:
      type: OS::Nova::Server
      properties:
        image: cirros
        flavor: {get_param: flavor}
        networks: [{port: {get_resource: port}}]
        user_data_format: RAW
        user_data: {get_param: user_data}
    data:
      type: OS::Cinder::Volume
      properties: {size: 1}
    attachment:
      type: OS::Cinder::VolumeAttachment
      properties:
        instance_uuid: {get_resource: server}
        volume_id: {get_resource: data}
  outputs:
    port_on_server:
      value:
        yaql:
          expression: $.data[0] = $.data[1]
          data:
          - {get_attr: [port, show, device_id]}
          - {get_resource: server}
    status: {value: {get_attr: [server, show, status]}}
    volume_on_server:
      value:
        yaql:
          expression: $.data[0].select($.server_id).toList() = [$.data[1]]
          data:
          - {get_attr: [data, show, attachments]}
          - {get_resource: server}
steps:
- create: {}
  expect:
    status: CREATE_COMPLETE
    resources: {attachment: created, data: created, net: created, port: created, server: created, subnet: created}
    outputs: {port_on_server: true, status: ACTIVE, volume_on_server: true}
- update:
    parameters: {flavor: impossible, user_data: two}
  expect:
    status: UPDATE_FAILED
    resources: {attachment: kept, data: kept, net: kept, port: kept, server: failed, subnet: kept}
    survivors: [server]
    failed_path: server
    reason_contains: No valid host was found
- update:
    parameters: {flavor: m1.tiny, user_data: one}
  expect:
    status: UPDATE_COMPLETE
    resources: {attachment: kept, data: kept, net: kept, port: kept, server: kept, subnet: kept}
    outputs: {port_on_server: true, status: ACTIVE, volume_on_server: true}
- delete: true
  expect:
    status: DELETE_COMPLETE
    resources: {attachment: deleted, data: deleted, net: deleted, port: deleted, server: deleted, subnet: deleted}
