apiVersion: heatstack.dev/v1
kind: HeatStack
metadata:
  creationTimestamp: '2026-12-25T16:55:38Z'
  finalizers:
    - heatstack.dev/stack
  generation: 1
  name: progressing
  namespace: e2e-125f96db
  resourceVersion: '387'
  uid: 9769ab99-1c39-42b6-9648-b46913d5fe32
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
    - lastTransitionTime: '2026-12-25T16:55:39Z'
      message: Creating revision rb052bce77227
      observedGeneration: 1
      reason: Progressing
      status: 'False'
      type: Ready
    - lastTransitionTime: '2026-12-25T16:55:39Z'
      message: Creating revision rb052bce77227
      observedGeneration: 1
      reason: Progressing
      status: 'True'
      type: Reconciling
  events:
    - reason: Creating revision rb052bce77227
      status: CREATE_IN_PROGRESS
      time: '2026-12-25T16:55:40Z'
    - path: test
      status: CREATE_IN_PROGRESS
      time: '2026-12-25T16:55:40Z'
  observedGeneration: 1
  progress: 0/1
  resources:
    - path: test
      physicalId: progressing-test-d408d18ff57f
      status: CREATE_IN_PROGRESS
      type: OS::Heat::TestResource
  revision:
    desired: rb052bce77227
  stackId: cc847137-76bf-4571-8b2a-4c584567e8c9
  stackStatus: CREATE_IN_PROGRESS
  stackStatusReason: Creating revision rb052bce77227
