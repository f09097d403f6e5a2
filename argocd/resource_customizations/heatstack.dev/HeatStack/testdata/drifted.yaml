apiVersion: heatstack.dev/v1
kind: HeatStack
metadata:
  annotations:
    heatstack.dev/check: '1'
  creationTimestamp: '2026-12-25T16:56:08Z'
  finalizers:
    - heatstack.dev/stack
  generation: 1
  name: net
  namespace: e2e-125f96db
  resourceVersion: '807'
  uid: d345d08d-483f-4511-b22d-08df547973ea
spec:
  cloud:
    name: demo
    secretRef:
      name: openstack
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
    inline: '{"heat_template_version":"2021-04-16","resources":{"net":{"type":"OS::Neutron::Net","properties":{"name":"e2e-125f96db"}}},"outputs":{"value":{"value":{"get_resource":"net"}}}}'
  timeout: 60m
status:
  cloud:
    authURL: http://127.0.0.1:41245/identity/v3
    projectId: 1888ad8b145368b77b4f9dcf1a02f152
    region: RegionOne
  conditions:
    - lastTransitionTime: '2026-12-25T16:56:09Z'
      message: All resources are created
      observedGeneration: 1
      reason: Succeeded
      status: 'True'
      type: Ready
    - lastTransitionTime: '2026-12-25T16:56:09Z'
      message: 'The cloud differs from the template: net.'
      observedGeneration: 1
      reason: DriftDetected
      status: 'True'
      type: Drifted
  drift:
    - kind: Missing
      path: net
  events:
    - reason: Creating revision rd58dc5a10f01
      status: CREATE_IN_PROGRESS
      time: '2026-12-25T16:56:08Z'
    - path: net
      status: CREATE_IN_PROGRESS
      time: '2026-12-25T16:56:08Z'
    - path: net
      status: CREATE_COMPLETE
      time: '2026-12-25T16:56:09Z'
    - reason: All resources are created
      status: CREATE_COMPLETE
      time: '2026-12-25T16:56:09Z'
    - reason: 'Drifted: net'
      status: DRIFT_DETECTED
      time: '2026-12-25T16:56:09Z'
    - reason: 'check: Drifted: net'
      status: REQUEST_ACCEPTED
      time: '2026-12-25T16:56:09Z'
  observedGeneration: 1
  outputs:
    value: 63f67617-057b-4ac0-b362-1419af6740cd
  progress: 1/1
  resources:
    - path: net
      physicalId: 63f67617-057b-4ac0-b362-1419af6740cd
      status: CREATE_COMPLETE
      type: OS::Neutron::Net
  revision:
    applied: rd58dc5a10f01
    desired: rd58dc5a10f01
  stackId: fc4c6d99-e8ca-47b9-a6f6-200061cb2395
  stackStatus: CREATE_COMPLETE
  stackStatusReason: All resources are created
