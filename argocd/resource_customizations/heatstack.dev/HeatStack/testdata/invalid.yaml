apiVersion: heatstack.dev/v1
kind: HeatStack
metadata:
  creationTimestamp: '2026-12-25T16:55:40Z'
  finalizers:
    - heatstack.dev/stack
  generation: 1
  name: invalid
  namespace: e2e-125f96db
  resourceVersion: '440'
  uid: 73e9707d-a3ba-4dc8-89c4-83e25ded49c8
spec:
  deletionPolicy: Delete
  drift:
    interval: 10m
    mode: Detect
  dryRun: false
  paused: false
  powerState: Running
  requireApproval: Never
  rollbackOnFailure: false
  template:
    inline: '{"heat_template_version":"2021-04-16","resources":{"test":{"type":"OS::Heat::TestResource","properties":{"flavour":"small"}}}}'
  timeout: 60m
status:
  conditions:
    - lastTransitionTime: '2026-12-25T16:55:41Z'
      message: 'template.yaml:1:106 resources.test.properties.flavour: unknown property "flavour" for OS::Heat::TestResource.'
      observedGeneration: 1
      reason: Invalid
      status: 'False'
      type: Ready
    - lastTransitionTime: '2026-12-25T16:55:41Z'
      message: 'template.yaml:1:106 resources.test.properties.flavour: unknown property "flavour" for OS::Heat::TestResource.'
      observedGeneration: 1
      reason: Invalid
      status: 'True'
      type: Stalled
  failure:
    category: Template
    hint: Correct the template or its parameters; the stack goes on when its input changes.
    message: 'template.yaml:1:106 resources.test.properties.flavour: unknown property "flavour" for OS::Heat::TestResource.'
    source:
      column: 106
      file: template.yaml
      line: 1
  observedGeneration: 1
  revision:
    desired: r2cf4086db73b
  stackId: 075c5853-1297-47fe-9d7e-62a8bdcc1a00
