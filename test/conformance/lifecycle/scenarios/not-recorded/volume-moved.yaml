description: 'A volume moves from one server to another: undone, then for good.'
template: |
  heat_template_version: 2021-04-16
  parameters:
    changed: {type: boolean, default: false}
    broken: {type: boolean, default: false}
  conditions:
    changed: {get_param: changed}
    broken: {get_param: broken}
  resources:
    first:
      type: OS::Nova::Server
      properties:
        image: cirros
        flavor: m1.tiny
        networks: [{allocate_network: none}]
    second:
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
      properties:
        instance_uuid: {if: [changed, {get_resource: second}, {get_resource: first}]}
        volume_id: {get_resource: data}
    failure:
      type: OS::Heat::TestResource
      condition: broken
      depends_on: attachment
      properties: {fail: true}
  outputs:
    volume_on_server:
      value:
        yaql:
          expression: $.data[0].select($.server_id).toList() = [$.data[1]]
          data:
          - {get_attr: [data, show, attachments]}
          - {if: [changed, {get_resource: second}, {get_resource: first}]}
steps:
- create: {}
  expect:
    status: CREATE_COMPLETE
    resources: {attachment: created, data: created, first: created, second: created}
    outputs: {volume_on_server: true}
- update:
    parameters: {changed: true, broken: true}
    rollback: true
  expect:
    status: ROLLBACK_COMPLETE
    resources: {attachment: kept, data: kept, first: kept, second: kept}
    outputs: {volume_on_server: true}
    failed_path: failure
    reason_contains: Test resource failed
- update:
    parameters: {broken: false}
  expect:
    status: UPDATE_COMPLETE
    resources: {attachment: kept, data: kept, first: kept, second: kept}
    outputs: {volume_on_server: true}
- delete: true
  expect:
    status: DELETE_COMPLETE
    resources: {attachment: deleted, data: deleted, first: deleted, second: deleted}
