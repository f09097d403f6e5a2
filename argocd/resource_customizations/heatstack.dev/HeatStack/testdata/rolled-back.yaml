apiVersion: heatstack.dev/v1
kind: HeatStack
metadata:
  creationTimestamp: '2026-12-25T16:55:41Z'
  finalizers:
    - heatstack.dev/stack
  generation: 1
  name: rolled-back
  namespace: e2e-125f96db
  resourceVersion: '582'
  uid: cb58cefd-b53f-4993-9dfc-d9c1c9b337a9
spec:
  deletionPolicy: Delete
  drift:
    interval: 10m
    mode: Detect
  dryRun: false
  paused: false
  powerState: Running
  requireApproval: Never
  rollbackOnFailure: true
  template:
    inline: '{"heat_template_version":"2021-04-16","resources":{"test":{"type":"OS::Heat::TestResource","properties":{"fail":true}}}}'
  timeout: 60m
status:
  conditions:
    - lastTransitionTime: '2026-12-25T16:55:41Z'
      message: 'Rolled back after: test: Test resource failed, as asked'
      observedGeneration: 1
      reason: RolledBack
      status: 'False'
      type: Ready
    - lastTransitionTime: '2026-12-25T16:55:51Z'
      message: 'Rolled back after: test: Test resource failed, as asked'
      observedGeneration: 1
      reason: RolledBack
      status: 'True'
      type: Stalled
  events:
    - reason: Creating revision ree97b95ff0e1
      status: CREATE_IN_PROGRESS
      time: '2026-12-25T16:55:45Z'
    - path: test
      status: CREATE_IN_PROGRESS
      time: '2026-12-25T16:55:47Z'
    - path: test
      reason: Test resource failed, as asked
      status: CREATE_FAILED
      time: '2026-12-25T16:55:47Z'
    - reason: 'test: Test resource failed, as asked'
      status: CREATE_FAILED
      time: '2026-12-25T16:55:48Z'
    - reason: 'Rolling back after: test: Test resource failed, as asked'
      status: ROLLBACK_IN_PROGRESS
      time: '2026-12-25T16:55:48Z'
    - path: test
      status: DELETE_IN_PROGRESS
      time: '2026-12-25T16:55:50Z'
    - path: test
      status: DELETE_COMPLETE
      time: '2026-12-25T16:55:50Z'
    - reason: 'Rolled back after: test: Test resource failed, as asked'
      status: ROLLBACK_COMPLETE
      time: '2026-12-25T16:55:50Z'
  failure:
    category: Rejected
    hint: The cloud refused the request. Correct what its message names, then change the input or retry.
    message: Test resource failed, as asked
    path: test
    source:
      column: 106
      file: template.yaml
      line: 1
    type: OS::Heat::TestResource
  observedGeneration: 1
  progress: 0/0
  revision:
    desired: ree97b95ff0e1
  stackId: e847a51b-374d-4714-891f-b4f166a0aceb
  stackStatus: ROLLBACK_COMPLETE
  stackStatusReason: 'Rolled back after: test: Test resource failed, as asked'
