description: 'An attachment''s resource is renamed, and the volume stays on its server: undone, then for good.'
template: |
  heat_template_version: 2021-04-16
  parameters:
    changed: {type: boolean, default: false}
    broken: {type: boolean, default: false}
  conditions:
    changed: {get_param: changed}
    broken: {get_param: broken}
  resources:
    server:
      type: OS::Nova::Server
      properties:
        image: cirros
        flavor: m1.tiny
        networks: [{allocate_network: none}]
    data:
      type: OS::Cinder::Volume
      properties: {size: 1}
    attachment:
      type: OS::Cinder::VolumeAttachment
      condition: {not: changed}
      properties:
        instance_uuid: {get_resource: server}
        volume_id: {get_resource: data}
    renamed:
      type: OS::Cinder::VolumeAttachment
      condition: changed
      properties:
        instance_uuid: {get_resource: server}
        volume_id: {get_resource: data}
    failure:
      type: OS::Heat::TestResource
      condition: broken
      depends_on: renamed
      properties: {fail: true}
  outputs:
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
    resources: {attachment: created, data: created, server: created}
    outputs: {volume_on_server: true}
- update:
    parameters: {changed: true, broken: true}
    rollback: true
  expect:
    status: ROLLBACK_COMPLETE
    resources: {attachment: kept, data: kept, server: kept}
    outputs: {volume_on_server: true}
    failed_path: failure
    reason_contains: Test resource failed
- update:
    parameters: {broken: false}
  expect:
    status: UPDATE_COMPLETE
    resources: {attachment: deleted, data: kept, renamed: created, server: kept}
    outputs: {volume_on_server: true}
- delete: true
  expect:
    status: DELETE_COMPLETE
    resources: {data: deleted, renamed: deleted, server: deleted}
