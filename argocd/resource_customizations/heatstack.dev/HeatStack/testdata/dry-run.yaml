apiVersion: heatstack.dev/v1
kind: HeatStack
metadata:
  creationTimestamp: '2026-12-25T16:55:40Z'
  finalizers:
    - heatstack.dev/stack
  generation: 1
  name: dry-run
  namespace: e2e-125f96db
  resourceVersion: '458'
  uid: 17580d30-01db-4c51-b39a-246f3c516681
spec:
  deletionPolicy: Delete
  drift:
    interval: 10m
    mode: Detect
  dryRun: true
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
      message: 'Dry run: 1 to create'
      observedGeneration: 1
      reason: DryRun
      status: 'False'
      type: Ready
  events:
    - reason: 'plan pcef877b99575: 1 to create'
      status: PLAN_READY
      time: '2026-12-25T16:55:42Z'
  observedGeneration: 1
  plan:
    changes:
      - action: Create
        path: held
        type: OS::Heat::Value
    id: pcef877b99575
  revision:
    desired: r56c7c1dfd938
  stackId: feece5d9-95b7-40c9-a7b6-581ddff53f91
