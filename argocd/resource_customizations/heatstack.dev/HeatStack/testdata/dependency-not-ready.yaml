apiVersion: heatstack.dev/v1
kind: HeatStack
metadata:
  creationTimestamp: '2026-12-25T16:55:38Z'
  finalizers:
    - heatstack.dev/stack
  generation: 1
  name: dependency-not-ready
  namespace: e2e-125f96db
  resourceVersion: '346'
  uid: b55e177c-abe6-491d-a792-37c741e012f8
spec:
  deletionPolicy: Delete
  dependsOn:
    - name: absent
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
    - lastTransitionTime: '2026-12-25T16:55:39Z'
      message: Waiting for HeatStack "absent", which does not exist
      observedGeneration: 1
      reason: DependencyNotReady
      status: 'False'
      type: Ready
    - lastTransitionTime: '2026-12-25T16:55:39Z'
      message: Waiting for HeatStack "absent", which does not exist
      observedGeneration: 1
      reason: DependencyNotReady
      status: 'True'
      type: Reconciling
  observedGeneration: 1
  stackId: 7a23fca3-96c6-42c9-a1f5-750febe975ba
