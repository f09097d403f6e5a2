description: An update drops a volume and a security group and fails on something else; after rollback both are the same
  objects.
template: |
  heat_template_version: 2021-04-16
  parameters:
    changed: {type: boolean, default: false}
    broken: {type: boolean, default: false}
  conditions:
    changed: {get_param: changed}
    broken: {get_param: broken}
  resources:
    data:
      type: OS::Cinder::Volume
      condition: {not: changed}
      properties: {size: 1}
    group:
      type: OS::Neutron::SecurityGroup
      condition: {not: changed}
    other:
      type: OS::Cinder::Volume
      properties: {size: 1}
    failure:
      type: OS::Heat::TestResource
      condition: broken
      properties: {fail: true}
  outputs:
    status: {value: {if: [changed, gone, {get_attr: [data, show, status]}]}}
steps:
- create: {}
  expect:
    status: CREATE_COMPLETE
    resources: {data: created, group: created, other: created}
    outputs: {status: available}
- update:
    parameters: {changed: true, broken: true}
    rollback: true
  expect:
    status: ROLLBACK_COMPLETE
    resources: {data: kept, group: kept, other: kept}
    outputs: {status: available}
    failed_path: failure
    reason_contains: Test resource failed
- update:
    parameters: {broken: false}
  expect:
    status: UPDATE_COMPLETE
    resources: {data: deleted, group: deleted, other: kept}
    outputs: {status: gone}
- delete: true
  expect:
    status: DELETE_COMPLETE
    resources: {other: deleted}
