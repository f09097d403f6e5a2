apiVersion: heatstack.dev/v1
kind: HeatStack
metadata:
  creationTimestamp: '2026-12-25T16:55:41Z'
  finalizers:
    - heatstack.dev/stack
  generation: 1
  name: state-lost
  namespace: e2e-125f96db
  resourceVersion: '674'
  uid: a6f21161-2617-4f78-b7de-2e8f0f62a409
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
      message: The state of stack 3bc7ef07-77cf-49b3-aa9c-5fff7ca8fd5d, Secret heatstack-state-state-lost-47e3eb1618d92b82, is gone, so nothing is created or deleted. Restore it from a backup; or delete this HeatStack, which leaves its resources in the cloud, and apply it again with spec.adopt.
      observedGeneration: 1
      reason: StateLost
      status: 'False'
      type: Ready
    - lastTransitionTime: '2026-12-25T16:56:00Z'
      message: The state of stack 3bc7ef07-77cf-49b3-aa9c-5fff7ca8fd5d, Secret heatstack-state-state-lost-47e3eb1618d92b82, is gone, so nothing is created or deleted. Restore it from a backup; or delete this HeatStack, which leaves its resources in the cloud, and apply it again with spec.adopt.
      observedGeneration: 1
      reason: StateLost
      status: 'True'
      type: Stalled
  events:
    - reason: Creating revision re4191811cd0d
      status: CREATE_IN_PROGRESS
      time: '2026-12-25T16:55:49Z'
    - path: held
      status: CREATE_IN_PROGRESS
      time: '2026-12-25T16:55:49Z'
    - path: held
      status: CREATE_COMPLETE
      time: '2026-12-25T16:55:49Z'
    - reason: All resources are created
      status: CREATE_COMPLETE
      time: '2026-12-25T16:55:50Z'
  observedGeneration: 1
  outputs:
    value: one
  progress: 1/1
  resources:
    - path: held
      physicalId: state-lost-held-22b87a14d533
      status: CREATE_COMPLETE
      type: OS::Heat::Value
  revision:
    applied: re4191811cd0d
    desired: re4191811cd0d
  stackId: 3bc7ef07-77cf-49b3-aa9c-5fff7ca8fd5d
  stackStatus: CREATE_COMPLETE
  stackStatusReason: All resources are created
