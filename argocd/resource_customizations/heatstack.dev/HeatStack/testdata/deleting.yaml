apiVersion: heatstack.dev/v1
kind: HeatStack
metadata:
  creationTimestamp: '2026-12-25T16:56:05Z'
  deletionGracePeriodSeconds: 0
  deletionTimestamp: '2026-12-25T16:56:07Z'
  finalizers:
    - heatstack.dev/stack
  generation: 3
  name: deleting
  namespace: e2e-125f96db
  resourceVersion: '787'
  uid: 0fdee04f-a89a-48e0-a9dd-49c3ce56d2a6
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
    inline: '{"heat_template_version":"2021-04-16","resources":{"test":{"type":"OS::Heat::TestResource","properties":{"action_wait_secs":{"delete":3000}}}}}'
  timeout: 2h
status:
  conditions:
    - lastTransitionTime: '2026-12-25T16:56:07Z'
      message: Deleting all resources
      observedGeneration: 3
      reason: Progressing
      status: 'False'
      type: Ready
    - lastTransitionTime: '2026-12-25T16:56:07Z'
      message: Deleting all resources
      observedGeneration: 3
      reason: Progressing
      status: 'True'
      type: Reconciling
  events:
    - reason: Creating revision r55c67c721c34
      status: CREATE_IN_PROGRESS
      time: '2026-12-25T16:56:06Z'
    - path: test
      status: CREATE_IN_PROGRESS
      time: '2026-12-25T16:56:06Z'
    - path: test
      status: CREATE_COMPLETE
      time: '2026-12-25T16:56:06Z'
    - reason: All resources are created
      status: CREATE_COMPLETE
      time: '2026-12-25T16:56:06Z'
    - reason: Deleting all resources
      status: DELETE_IN_PROGRESS
      time: '2026-12-25T16:56:07Z'
    - path: test
      status: DELETE_IN_PROGRESS
      time: '2026-12-25T16:56:07Z'
  observedGeneration: 3
  progress: 0/1
  resources:
    - path: test
      physicalId: deleting-test-de284d9ddfc1
      status: DELETE_IN_PROGRESS
      type: OS::Heat::TestResource
  revision:
    applied: r55c67c721c34
  stackId: 923bad12-e341-4a0b-95ca-3eef12b52d38
  stackStatus: DELETE_IN_PROGRESS
  stackStatusReason: Deleting all resources
