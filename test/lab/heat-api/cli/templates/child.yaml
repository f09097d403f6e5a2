heat_template_version: 2018-08-31
description: A part of the application.
parameters:
  text: { type: string }
  fail: { type: boolean, default: false }
  replace: { type: boolean, default: true }
  seconds: { type: number, default: 0 }
resources:
  inner:
    type: OS::Heat::TestResource
    properties:
      value: { get_param: text }
      fail: { get_param: fail }
      wait_secs: { get_param: seconds }
      update_replace: { get_param: replace }
outputs:
  note: { value: { get_file: note.txt } }
