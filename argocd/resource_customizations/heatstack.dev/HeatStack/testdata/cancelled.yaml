apiVersion: heatstack.dev/v1
kind: HeatStack
metadata:
  annotations:
    heatstack.dev/cancel: '1'
  creationTimestamp: '2026-12-25T16:55:41Z'
  finalizers:
    - heatstack.dev/stack
  generation: 1
  name: cancelled
  namespace: e2e-125f96db
  resourceVersion: '593'
  uid: bfb5eccf-aa3e-462f-a753-31aa2540a864
spec:
  deletionPolicy: Delete
  drift:
    interval: 10m
    mode: Detect
  dryRun: false
  paused: false
  powerState: Running
  requireApproval: Never
  rollbackOnFailure: false
  template:
    inline: '{"heat_template_version":"2021-04-16","resources":{"test":{"type":"OS::Heat::TestResource","properties":{"action_wait_secs":{"create":3000}}}}}'
  timeout: 60m
status:
  conditions:
    - lastTransitionTime: '2026-12-25T16:55:42Z'
      message: Cancelled on request
      observedGeneration: 1
      reason: Cancelled
      status: 'False'
      type: Ready
    - lastTransitionTime: '2026-12-25T16:55:51Z'
      message: Cancelled on request
      observedGeneration: 1
      reason: Cancelled
      status: 'True'
      type: Stalled
  events:
    - reason: Creating revision r57048a046a7e
      status: CREATE_IN_PROGRESS
      time: '2026-12-25T16:55:45Z'
    - path: test
      status: CREATE_IN_PROGRESS
      time: '2026-12-25T16:55:46Z'
    - reason: 'cancel: Cancelling the operation'
      status: REQUEST_ACCEPTED
      time: '2026-12-25T16:55:51Z'
    - reason: Cancelled on request
      status: CREATE_FAILED
      time: '2026-12-25T16:55:51Z'
  failure:
    category: Cancelled
    hint: Set the retry annotation to go on, or the rollback annotation to go back.
    message: Cancelled on request
  observedGeneration: 1
  progress: 0/1
  requests:
    cancel:
      message: Cancelling the operation
      result: Accepted
      value: '1'
  resources:
    - path: test
      physicalId: cancelled-test-b49ab1e4200d
      reason: Cancelled on request
      status: CREATE_FAILED
      type: OS::Heat::TestResource
  revision:
    desired: r57048a046a7e
  stackId: de86bbbf-5856-4f06-b95f-4cb41f68bfc4
  stackStatus: CREATE_FAILED
  stackStatusReason: Cancelled on request
