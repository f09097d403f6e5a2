heat_template_version: 2018-08-31
parameters:
  text: { type: string, default: one }
  fail: { type: boolean, default: false }
  seconds: { type: number, default: 0 }
resources:
  child:
    type: child.yaml
    properties: { text: { get_param: text }, fail: { get_param: fail }, seconds: { get_param: seconds } }
outputs:
  text: { value: { get_param: text } }
