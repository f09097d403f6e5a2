description: New user data replaces a server that boots from a volume, which goes to its successor.
template: |
  heat_template_version: 2021-04-16
  parameters:
    user_data: {type: string, default: one}
  resources:
    root:
      type: OS::Cinder::Volume
      properties: {size: 1, image: cirros}
    server:
      type: OS::Nova::Server
      properties:
        flavor: m1.tiny
        networks: [{allocate_network: none}]
        block_device_mapping_v2: [{volume_id: {get_resource: root}, boot_index: 0}]
        user_data_format: RAW
        user_data: {get_param: user_data}
  outputs:
    root_on_server:
      value:
        yaql:
          expression: $.data[0].select($.server_id).toList() = [$.data[1]]
          data:
          - {get_attr: [root, show, attachments]}
          - {get_resource: server}
steps:
- create: {}
  expect:
    status: CREATE_COMPLETE
    resources: {root: created, server: created}
    outputs: {root_on_server: true}
- update:
    parameters: {user_data: two}
  expect:
    status: UPDATE_COMPLETE
    resources: {root: kept, server: replaced}
    outputs: {root_on_server: true}
- delete: true
  expect:
    status: DELETE_COMPLETE
    resources: {root: deleted, server: deleted}
