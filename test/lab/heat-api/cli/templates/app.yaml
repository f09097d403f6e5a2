heat_template_version: 2018-08-31
description: An application.
parameters:
  label: { type: string, label: Label, description: Shown to users., constraints: [length: { min: 1, max: 20 }] }
  size: { type: number, default: 1 }
  password: { type: string, hidden: true, default: hush }
  zones: { type: comma_delimited_list, default: 'a,b' }
  settings: { type: json, default: { debug: true } }
resources:
  first:
    type: OS::Heat::TestResource
    metadata: { role: first }
    properties: { value: { get_param: label } }
  child:
    type: App::Child
    depends_on: first
    properties: { text: { get_param: label } }
  group:
    type: OS::Heat::ResourceGroup
    depends_on: child
    properties:
      count: { get_param: size }
      resource_def: { type: OS::Heat::Value, properties: { value: 'member-%index%' } }
outputs:
  label: { description: The label., value: { get_attr: [first, output] } }
  members: { value: { get_attr: [group, value] } }
  note: { value: { get_attr: [child, note] } }
