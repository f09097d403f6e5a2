apiVersion: heatstack.dev/v1
kind: HeatStack
metadata:
  creationTimestamp: '2026-12-25T16:55:39Z'
  finalizers:
    - heatstack.dev/stack
  generation: 1
  name: awaiting-approval
  namespace: e2e-125f96db
  resourceVersion: '414'
  uid: eaf369a9-cb6a-45b6-a879-4f064e300124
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
  requireApproval: Always
  rollbackOnFailure: false
  template:
    inline: '{"heat_template_version":"2021-04-16","parameters":{"value":{"type":"string"}},"resources":{"held":{"type":"OS::Heat::Value","properties":{"value":{"get_param":"value"}}}},"outputs":{"value":{"value":{"get_attr":["held","value"]}}}}'
  timeout: 60m
status:
  conditions:
    - lastTransitionTime: '2026-12-25T16:55:40Z'
      message: To apply 1 to create, set heatstack.dev/approve to p10c282ad8265
      observedGeneration: 1
      reason: AwaitingApproval
      status: 'False'
      type: Ready
  events:
    - reason: 'plan p10c282ad8265: 1 to create'
      status: PLAN_READY
      time: '2026-12-25T16:55:41Z'
  observedGeneration: 1
  plan:
    changes:
      - action: Create
        path: held
        type: OS::Heat::Value
    id: p10c282ad8265
  revision:
    desired: r9a4660498936
  stackId: 969a7fa2-da5f-4bc7-9fa4-386eca75a631
