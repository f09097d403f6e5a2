apiVersion: heatstack.dev/v1
kind: HeatStack
metadata:
  creationTimestamp: '2026-12-25T16:55:38Z'
  finalizers:
    - heatstack.dev/stack
  generation: 1
  name: succeeded
  namespace: e2e-125f96db
  resourceVersion: '399'
  uid: a59e493f-be2c-409a-b7cf-ca6a5f7b9c14
spec:
  deletionPolicy: Delete
  drift:
    interval: 10m
    mode: Detect
  dryRun: false
  parameters:
    value: one
  paused: false
  powerState: Running
  requireApproval: Never
  rollbackOnFailure: false
  template:
    inline: '{"heat_template_version":"2021-04-16","parameters":{"value":{"type":"string"}},"resources":{"held":{"type":"OS::Heat::Value","properties":{"value":{"get_param":"value"}}}},"outputs":{"value":{"value":{"get_attr":["held","value"]}}}}'
  timeout: 60m
status:
  conditions:
    - lastTransitionTime: '2026-12-25T16:55:41Z'
      message: All resources are created
      observedGeneration: 1
      reason: Succeeded
      status: 'True'
      type: Ready
  events:
    - reason: Creating revision rcb522e853945
      status: CREATE_IN_PROGRESS
      time: '2026-12-25T16:55:40Z'
    - path: held
      status: CREATE_IN_PROGRESS
      time: '2026-12-25T16:55:40Z'
    - path: held
      status: CREATE_COMPLETE
      time: '2026-12-25T16:55:40Z'
    - reason: All resources are created
      status: CREATE_COMPLETE
      time: '2026-12-25T16:55:41Z'
  observedGeneration: 1
  outputs:
    value: one
  progress: 1/1
  resources:
    - path: held
      physicalId: succeeded-held-341674965c82
      status: CREATE_COMPLETE
      type: OS::Heat::Value
  revision:
    applied: rcb522e853945
    desired: rcb522e853945
  stackId: 17812e07-c218-4ef5-9504-46a7e9bcd028
  stackStatus: CREATE_COMPLETE
  stackStatusReason: All resources are created
