apiVersion: heatstack.dev/v1
kind: HeatStack
metadata:
  creationTimestamp: '2026-12-25T16:55:39Z'
  finalizers:
    - heatstack.dev/stack
  generation: 1
  name: awaiting-hook
  namespace: e2e-125f96db
  resourceVersion: '471'
  uid: e02ae273-644b-4ef1-bdc7-173110c08b47
spec:
  deletionPolicy: Delete
  drift:
    interval: 10m
    mode: Detect
  dryRun: false
  environments:
    - inline: 'resource_registry: {resources: {held: {hooks: pre-create}}}'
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
    - lastTransitionTime: '2026-12-25T16:55:40Z'
      message: Set heatstack.dev/clear-hook to pass pre-create of held
      observedGeneration: 1
      reason: AwaitingHook
      status: 'False'
      type: Ready
  events:
    - reason: Creating revision re492c29f8245
      status: CREATE_IN_PROGRESS
      time: '2026-12-25T16:55:43Z'
    - path: held
      reason: waiting for its pre-create hook to be cleared
      status: HOOK_WAITING
      time: '2026-12-25T16:55:45Z'
  hooks:
    - hook: pre-create
      path: held
  observedGeneration: 1
  progress: 0/1
  revision:
    desired: re492c29f8245
  stackId: f7c36a6e-4fd6-486c-b317-7ce4ffe34d6c
  stackStatus: CREATE_IN_PROGRESS
  stackStatusReason: Creating revision re492c29f8245
