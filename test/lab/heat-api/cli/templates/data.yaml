heat_template_version: 2018-08-31
parameters:
  text: { type: string, default: one }
resources:
  volume:
    type: OS::Cinder::Volume
    properties: { size: 1 }
  value:
    type: OS::Heat::Value
    depends_on: volume
    properties: { value: { get_param: text } }
outputs:
  text: { value: { get_attr: [value, value] } }
