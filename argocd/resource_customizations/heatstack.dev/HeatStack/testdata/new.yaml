apiVersion: heatstack.dev/v1
kind: HeatStack
metadata:
  creationTimestamp: '2026-12-25T16:56:05Z'
  generation: 1
  name: deleting
  namespace: e2e-125f96db
  resourceVersion: '748'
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
  timeout: 60m
status:
  observedGeneration: -1
