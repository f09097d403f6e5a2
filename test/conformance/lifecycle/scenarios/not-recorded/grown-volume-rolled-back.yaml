description: An update grows a volume and then fails; rollback leaves the size and completes the rest.
template: |
  heat_template_version: 2021-04-16
  parameters:
    size: {type: number, default: 1}
    name: {type: string, default: first}
    broken: {type: boolean, default: false}
  conditions:
    broken: {get_param: broken}
  resources:
    data:
      type: OS::Cinder::Volume
      properties: {size: {get_param: size}, name: {get_param: name}}
    failure:
      type: OS::Heat::TestResource
      condition: broken
      depends_on: data
      properties: {fail: true}
  outputs:
    name: {value: {get_attr: [data, show, name]}}
    size: {value: {get_attr: [data, show, size]}}
steps:
- create: {}
  expect:
    status: CREATE_COMPLETE
    resources: {data: created}
    outputs: {name: first, size: 1}
- update:
    parameters: {size: 2, name: second, broken: true}
    rollback: true
  expect:
    status: ROLLBACK_COMPLETE
    resources: {data: kept}
    outputs: {name: first, size: 2}
    failed_path: failure
    reason_contains: Test resource failed
- update:
    parameters: {broken: false}
  expect:
    status: UPDATE_COMPLETE
    resources: {data: kept}
    outputs: {name: second, size: 2}
- delete: true
  expect:
    status: DELETE_COMPLETE
    resources: {data: deleted}
