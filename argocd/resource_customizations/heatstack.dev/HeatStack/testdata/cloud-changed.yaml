apiVersion: heatstack.dev/v1
kind: HeatStack
metadata:
  creationTimestamp: '2026-12-25T16:55:41Z'
  finalizers:
    - heatstack.dev/stack
  generation: 2
  name: cloud-changed
  namespace: e2e-125f96db
  resourceVersion: '619'
  uid: 5b076854-5530-42ca-921d-5347ec96b680
spec:
  cloud:
    name: other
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
    - lastTransitionTime: '2026-12-25T16:55:55Z'
      message: The stack's resources are in project 1888ad8b145368b77b4f9dcf1a02f152 in region RegionOne, but spec.cloud leads to project c64a4af82a2c2b75525423f78cc7a450 in region RegionOne. Nothing is done until it leads there again.
      observedGeneration: 2
      reason: CloudChanged
      status: 'False'
      type: Ready
    - lastTransitionTime: '2026-12-25T16:55:55Z'
      message: The stack's resources are in project 1888ad8b145368b77b4f9dcf1a02f152 in region RegionOne, but spec.cloud leads to project c64a4af82a2c2b75525423f78cc7a450 in region RegionOne. Nothing is done until it leads there again.
      observedGeneration: 2
      reason: CloudChanged
      status: 'True'
      type: Stalled
  events:
    - reason: Creating revision rcecb32de9325
      status: CREATE_IN_PROGRESS
      time: '2026-12-25T16:55:49Z'
    - path: net
      status: CREATE_IN_PROGRESS
      time: '2026-12-25T16:55:50Z'
    - path: net
      status: CREATE_COMPLETE
      time: '2026-12-25T16:55:50Z'
    - reason: All resources are created
      status: CREATE_COMPLETE
      time: '2026-12-25T16:55:51Z'
    - reason: The stack's resources are in project 1888ad8b145368b77b4f9dcf1a02f152 in region RegionOne, but spec.cloud leads to project c64a4af82a2c2b75525423f78cc7a450 in region RegionOne. Nothing is done until it leads there again.
      status: CONNECT_FAILED
      time: '2026-12-25T16:55:55Z'
  failure:
    category: Credentials
    hint: 'Point spec.cloud back, or set deletionPolicy: Abandon to let go of the resources.'
    message: The stack's resources are in project 1888ad8b145368b77b4f9dcf1a02f152 in region RegionOne, but spec.cloud leads to project c64a4af82a2c2b75525423f78cc7a450 in region RegionOne. Nothing is done until it leads there again.
  observedGeneration: 2
  outputs:
    value: 69c31aa8-a31d-4a67-b9ea-70f5e4394610
  progress: 1/1
  resources:
    - path: net
      physicalId: 69c31aa8-a31d-4a67-b9ea-70f5e4394610
      status: CREATE_COMPLETE
      type: OS::Neutron::Net
  revision:
    applied: rcecb32de9325
    desired: rcecb32de9325
  stackId: d4a366f0-ea6e-494a-b6a4-309aaa82b78d
  stackStatus: CREATE_COMPLETE
  stackStatusReason: All resources are created
