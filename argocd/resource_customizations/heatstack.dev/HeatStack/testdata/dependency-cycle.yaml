apiVersion: heatstack.dev/v1
kind: HeatStack
metadata:
  creationTimestamp: '2026-12-25T16:55:43Z'
  finalizers:
    - heatstack.dev/stack
  generation: 1
  name: dependency-cycle
  namespace: e2e-125f96db
  resourceVersion: '482'
  uid: be207dab-cdaf-4655-ba89-197a82d66ada
spec:
  deletionPolicy: Delete
  dependsOn:
    - name: dependency-cycle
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
    - lastTransitionTime: '2026-12-25T16:55:47Z'
      message: 'Stacks depend on each other: dependency-cycle -> dependency-cycle'
      observedGeneration: 1
      reason: DependencyCycle
      status: 'False'
      type: Ready
    - lastTransitionTime: '2026-12-25T16:55:47Z'
      message: 'Stacks depend on each other: dependency-cycle -> dependency-cycle'
      observedGeneration: 1
      reason: DependencyCycle
      status: 'True'
      type: Stalled
  observedGeneration: 1
