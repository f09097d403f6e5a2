apiVersion: heatstack.dev/v1
kind: HeatStack
metadata:
  creationTimestamp: '2026-12-25T16:55:42Z'
  finalizers:
    - heatstack.dev/stack
  generation: 1
  name: output-conflict
  namespace: e2e-125f96db
  resourceVersion: '566'
  uid: 03717b5d-e8df-4f19-b5c2-c3664245ab99
spec:
  deletionPolicy: Delete
  drift:
    interval: 10m
    mode: Detect
  dryRun: false
  outputsTo:
    configMap: taken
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
    - lastTransitionTime: '2026-12-25T16:55:46Z'
      message: 'spec.outputsTo: ConfigMap "taken" exists and does not belong to this stack. Delete it, or choose another name.'
      observedGeneration: 1
      reason: OutputConflict
      status: 'False'
      type: Ready
    - lastTransitionTime: '2026-12-25T16:55:50Z'
      message: 'spec.outputsTo: ConfigMap "taken" exists and does not belong to this stack. Delete it, or choose another name.'
      observedGeneration: 1
      reason: OutputConflict
      status: 'True'
      type: Stalled
  events:
    - reason: Creating revision r346281828bc6
      status: CREATE_IN_PROGRESS
      time: '2026-12-25T16:55:47Z'
    - path: held
      status: CREATE_IN_PROGRESS
      time: '2026-12-25T16:55:49Z'
    - path: held
      status: CREATE_COMPLETE
      time: '2026-12-25T16:55:49Z'
    - reason: All resources are created
      status: CREATE_COMPLETE
      time: '2026-12-25T16:55:49Z'
  observedGeneration: 1
  outputs:
    value: one
  progress: 1/1
  resources:
    - path: held
      physicalId: output-conflict-held-5dc610e06640
      status: CREATE_COMPLETE
      type: OS::Heat::Value
  revision:
    applied: r346281828bc6
    desired: r346281828bc6
  stackId: 59a9006b-f631-42d0-96eb-6564ed3d72ad
  stackStatus: CREATE_COMPLETE
  stackStatusReason: All resources are created
