description: 'A key pair''s resource is renamed while its name in the cloud stays: undone, then for good. Its id is that
  name, which lives on.'
template: |
  heat_template_version: 2021-04-16
  parameters:
    changed: {type: boolean, default: false}
    broken: {type: boolean, default: false}
  conditions:
    changed: {get_param: changed}
    broken: {get_param: broken}
  resources:
    key:
      type: OS::Nova::KeyPair
      condition: {not: changed}
      properties: {name: {get_param: OS::stack_name}}
    renamed:
      type: OS::Nova::KeyPair
      condition: changed
      properties: {name: {get_param: OS::stack_name}}
    server:
      type: OS::Nova::Server
      properties:
        image: cirros
        flavor: m1.tiny
        networks: [{allocate_network: none}]
        key_name: {if: [changed, {get_resource: renamed}, {get_resource: key}]}
    failure:
      type: OS::Heat::TestResource
      condition: broken
      depends_on: server
      properties: {fail: true}
  outputs:
    key_exists:
      value:
        yaql:
          expression: $.data[0] = $.data[1]
          data:
          - {if: [changed, {get_attr: [renamed, show, name]}, {get_attr: [key, show, name]}]}
          - {get_param: OS::stack_name}
steps:
- create: {}
  expect:
    status: CREATE_COMPLETE
    resources: {key: created, server: created}
    outputs: {key_exists: true}
- update:
    parameters: {changed: true, broken: true}
    rollback: true
  expect:
    status: ROLLBACK_COMPLETE
    resources: {key: kept, server: kept}
    outputs: {key_exists: true}
    failed_path: failure
    reason_contains: Test resource failed
- update:
    parameters: {broken: false}
  expect:
    status: UPDATE_COMPLETE
    resources: {key: deleted, renamed: created, server: kept}
    outputs: {key_exists: true}
    survivors: [key]
- delete: true
  expect:
    status: DELETE_COMPLETE
    resources: {renamed: deleted, server: deleted}
