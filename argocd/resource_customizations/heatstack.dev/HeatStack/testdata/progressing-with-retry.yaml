apiVersion: heatstack.dev/v1
kind: HeatStack
metadata:
  creationTimestamp: '2026-12-25T16:55:38Z'
  finalizers:
    - heatstack.dev/stack
  generation: 1
  name: progressing-with-retry
  namespace: e2e-125f96db
  resourceVersion: '495'
  uid: 42aae09c-1279-4399-ac15-4215f85f06bc
spec:
  deletionPolicy: Delete
  drift:
    interval: 10m
    mode: Detect
  dryRun: false
  paused: false
  powerState: Running
  requireApproval: Never
  retryInterval: 1h
  rollbackOnFailure: false
  template:
    inline: '{"heat_template_version":"2021-04-16","resources":{"test":{"type":"OS::Heat::TestResource","properties":{"fail":true}}}}'
  timeout: 60m
status:
  conditions:
    - lastTransitionTime: '2026-12-25T16:55:39Z'
      message: 'test: Test resource failed, as asked (next try at 2026-12-25T17:55:44.069Z)'
      observedGeneration: 1
      reason: ProgressingWithRetry
      status: 'False'
      type: Ready
    - lastTransitionTime: '2026-12-25T16:55:39Z'
      message: 'test: Test resource failed, as asked (next try at 2026-12-25T17:55:44.069Z)'
      observedGeneration: 1
      reason: ProgressingWithRetry
      status: 'True'
      type: Reconciling
  events:
    - reason: Creating revision r1b94db528716
      status: CREATE_IN_PROGRESS
      time: '2026-12-25T16:55:40Z'
    - path: test
      status: CREATE_IN_PROGRESS
      time: '2026-12-25T16:55:41Z'
    - path: test
      reason: Test resource failed, as asked
      status: CREATE_FAILED
      time: '2026-12-25T16:55:42Z'
    - reason: 'test: Test resource failed, as asked'
      status: CREATE_FAILED
      time: '2026-12-25T16:55:44Z'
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
      physicalId: progressing-with-retry-test-92d005c1edad
      reason: Test resource failed, as asked
      status: CREATE_FAILED
      type: OS::Heat::TestResource
  revision:
    desired: r1b94db528716
  stackId: 26f36fbf-f371-42e8-bcbf-2339b8afa679
  stackStatus: CREATE_FAILED
  stackStatusReason: 'test: Test resource failed, as asked'
