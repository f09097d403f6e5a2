apiVersion: heatstack.dev/v1
kind: HeatStack
metadata:
  creationTimestamp: '2026-12-25T16:55:41Z'
  finalizers:
    - heatstack.dev/stack
  generation: 1
  name: state-restored
  namespace: e2e-125f96db
  resourceVersion: '719'
  uid: eb7ccba6-5f60-4003-aff5-73bd9918cb08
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
    - lastTransitionTime: '2026-12-25T16:56:00Z'
      message: The state is a restored copy, and the original may still be running elsewhere. It is read-only, and deleting this HeatStack leaves its resources alone. To take charge, annotate it heatstack.dev/claim=eb7ccba6-5f60-4003-aff5-73bd9918cb08
      observedGeneration: 1
      reason: StateRestored
      status: 'False'
      type: Ready
    - lastTransitionTime: '2026-12-25T16:56:00Z'
      message: The state is a restored copy, and the original may still be running elsewhere. It is read-only, and deleting this HeatStack leaves its resources alone. To take charge, annotate it heatstack.dev/claim=eb7ccba6-5f60-4003-aff5-73bd9918cb08
      observedGeneration: 1
      reason: StateRestored
      status: 'True'
      type: Stalled
  events:
    - reason: Creating revision r37f5e5edfd4f
      status: CREATE_IN_PROGRESS
      time: '2026-12-25T16:55:47Z'
    - path: held
      status: CREATE_IN_PROGRESS
      time: '2026-12-25T16:55:48Z'
    - path: held
      status: CREATE_COMPLETE
      time: '2026-12-25T16:55:48Z'
    - reason: All resources are created
      status: CREATE_COMPLETE
      time: '2026-12-25T16:55:49Z'
  observedGeneration: 1
  outputs:
    value: one
  progress: 1/1
  resources:
    - path: held
      physicalId: state-restored-held-b875b2f77e03
      status: CREATE_COMPLETE
      type: OS::Heat::Value
  revision:
    applied: r37f5e5edfd4f
  stackId: e41c7d5b-ad24-4b91-a745-33efc4e413ff
  stackStatus: CREATE_COMPLETE
  stackStatusReason: All resources are created
