description: An empty /24 becomes the /23 that contains it.
template: |
  heat_template_version: 2021-04-16
  parameters:
    cidr: {type: string, default: 10.46.0.0/24}
  resources:
    net:
      type: OS::Neutron::Net
    subnet:
      type: OS::Neutron::Subnet
      properties:
        network: {get_resource: net}
        cidr: {get_param: cidr}
  outputs:
    cidr: {value: {get_attr: [subnet, show, cidr]}}
steps:
- create: {}
  expect:
    status: CREATE_COMPLETE
    resources: {net: created, subnet: created}
    outputs: {cidr: 10.46.0.0/24}
- update:
    parameters: {cidr: 10.46.0.0/23}
  expect:
    status: UPDATE_COMPLETE
    resources: {net: kept, subnet: replaced}
    outputs: {cidr: 10.46.0.0/23}
- delete: true
  expect:
    status: DELETE_COMPLETE
    resources: {net: deleted, subnet: deleted}
