apiVersion: heatstack.dev/v1
kind: HeatStack
metadata:
  creationTimestamp: '2026-12-25T16:55:39Z'
  finalizers:
    - heatstack.dev/stack
  generation: 1
  name: source-not-ready
  namespace: e2e-125f96db
  resourceVersion: '384'
  uid: 4ab507c5-83a3-41a9-b0a1-0e5ae79f8e6b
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
    configMapKeyRef:
      key: template.yaml
      name: absent
  timeout: 60m
status:
  conditions:
    - lastTransitionTime: '2026-12-25T16:55:40Z'
      message: 'spec.template: there is no ConfigMap "absent" in namespace e2e-125f96db'
      observedGeneration: 1
      reason: SourceNotReady
      status: 'False'
      type: Ready
    - lastTransitionTime: '2026-12-25T16:55:40Z'
      message: 'spec.template: there is no ConfigMap "absent" in namespace e2e-125f96db'
      observedGeneration: 1
      reason: SourceNotReady
      status: 'True'
      type: Reconciling
  observedGeneration: 1
  stackId: c890bd42-83aa-4b05-aa62-753b9c025316
