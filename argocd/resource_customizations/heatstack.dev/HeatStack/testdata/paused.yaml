apiVersion: heatstack.dev/v1
kind: HeatStack
metadata:
  creationTimestamp: '2026-12-25T16:55:40Z'
  finalizers:
    - heatstack.dev/stack
  generation: 1
  name: paused
  namespace: e2e-125f96db
  resourceVersion: '439'
  uid: b184d7e5-4375-424b-b83d-d599f97d78a6
spec:
  deletionPolicy: Delete
  drift:
    interval: 10m
    mode: Detect
  dryRun: false
  parameters:
    value: one
  paused: true
  powerState: Running
  requireApproval: Never
  rollbackOnFailure: false
  template:
    inline: '{"heat_template_version":"2021-04-16","parameters":{"value":{"type":"string"}},"resources":{"held":{"type":"OS::Heat::Value","properties":{"value":{"get_param":"value"}}}},"outputs":{"value":{"value":{"get_attr":["held","value"]}}}}'
  timeout: 60m
status:
  conditions:
    - lastTransitionTime: '2026-12-25T16:55:41Z'
      message: spec.paused is set, so nothing starts
      observedGeneration: 1
      reason: Paused
      status: 'False'
      type: Ready
  observedGeneration: 1
  revision:
    desired: r00ed442cf49f
  stackId: 3cd86019-801d-4244-a231-2e77f1173a1f
