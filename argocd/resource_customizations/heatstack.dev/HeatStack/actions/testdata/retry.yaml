apiVersion: heatstack.dev/v1
kind: HeatStack
metadata:
  annotations:
    heatstack.dev/retry: argocd-563
  creationTimestamp: '2026-12-25T16:55:40Z'
  finalizers:
    - heatstack.dev/stack
  generation: 1
  name: failed
  namespace: e2e-125f96db
  resourceVersion: '563'
  uid: 3ff4762a-05a9-49b0-9c36-3855cadf046d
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
    inline: '{"heat_template_version":"2021-04-16","resources":{"test":{"type":"OS::Heat::TestResource","properties":{"fail":true}}}}'
  timeout: 60m
status:
  conditions:
    - lastTransitionTime: '2026-12-25T16:55:41Z'
      message: 'test: Test resource failed, as asked'
      observedGeneration: 1
      reason: Failed
      status: 'False'
      type: Ready
    - lastTransitionTime: '2026-12-25T16:55:50Z'
      message: 'test: Test resource failed, as asked'
      observedGeneration: 1
      reason: Failed
      status: 'True'
      type: Stalled
  events:
    - reason: Creating revision rf6de0206d5a8
      status: CREATE_IN_PROGRESS
      time: '2026-12-25T16:55:46Z'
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
  progress: 0/1
  resources:
    - path: test
      physicalId: failed-test-e707026b1a20
      reason: Test resource failed, as asked
      status: CREATE_FAILED
      type: OS::Heat::TestResource
  revision:
    desired: rf6de0206d5a8
  stackId: 39d4d91c-4481-42b2-9496-462dccaad8a4
  stackStatus: CREATE_FAILED
  stackStatusReason: 'test: Test resource failed, as asked'
