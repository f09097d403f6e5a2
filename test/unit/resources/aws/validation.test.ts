import { expect, test } from 'vitest'
import { validateStack } from '../../../../src/engine/validate/validate.ts'
import { DEFAULT_LIMITS } from '../../../../src/hot/core/limits.ts'
import { probeOf } from '../../../../src/resources/aws/load-balancer/pools.ts'
import { catalogue } from '../../../../src/resources/catalogue.ts'
import { inputOf } from '../../../../testbed/engine/engine.ts'

const machine = { ImageId: 'cirros', InstanceType: 'm1.tiny' }
const group = { AvailabilityZones: [], LaunchConfigurationName: { get_resource: 'launch' }, MinSize: 1, MaxSize: 2 }
const listener = { LoadBalancerPort: 80, InstancePort: 80, Protocol: 'TCP' }

function validate(type: string, properties: object, more: object = {}) {
  const launch = { type: 'AWS::AutoScaling::LaunchConfiguration', properties: machine }
  const input = inputOf({ resources: { launch, subject: { type: `AWS::${type}`, properties, ...more } } })
  return validateStack(
    input,
    { name: 's', id: 'i', projectId: 'p', region: 'r' },
    { catalogue, limits: DEFAULT_LIMITS },
  )
}

test.for([
  ['EC2::Instance', { ...machine, Monitoring: true }, 'no equivalent'],
  ['EC2::Instance', { ...machine, BlockDeviceMappings: [{ DeviceName: 'vdb' }] }, 'needs Ebs, with a SnapshotId'],
  ['EC2::Instance', { ...machine, NetworkInterfaces: [{ DeviceIndex: 0 }] }, 'NetworkInterfaceId'],
  ['EC2::Instance', { ...machine, NetworkInterfaces: ['p'], SecurityGroups: ['a'] }, 'cannot be combined'],
  ['EC2::SecurityGroup', { GroupDescription: 'd', SecurityGroupIngress: [{ FromPort: 'ssh' }] }, 'whole numbers'],
  ['EC2::EIPAssociation', { EIP: '10.0.0.1', AllocationId: 'a', InstanceId: 'i' }, 'not both'],
  ['EC2::EIPAssociation', { EIP: '10.0.0.1', NetworkInterfaceId: 'p' }, 'EIP needs InstanceId'],
  ['EC2::EIPAssociation', { AllocationId: 'a' }, 'give InstanceId or NetworkInterfaceId'],
  ['EC2::Volume', { AvailabilityZone: 'nova' }, '"Size" or "SnapshotId"'],
  ['AutoScaling::LaunchConfiguration', { ImageId: 'cirros' }, 'give ImageId and InstanceType, or InstanceId'],
  ['AutoScaling::AutoScalingGroup', { ...group, LaunchConfigurationName: 'launch' }, 'not just a name'],
  ['AutoScaling::AutoScalingGroup', { ...group, MinSize: -1 }, 'MinSize cannot be negative'],
  ['AutoScaling::AutoScalingGroup', { ...group, VPCZoneIdentifier: ['a', 'b'] }, 'one subnet at most'],
  ['AutoScaling::AutoScalingGroup', { ...group, LoadBalancerNames: ['launch'] }, 'LoadBalancer called "launch"'],
  ['ElasticLoadBalancing::LoadBalancer', { AvailabilityZones: [], Listeners: [listener, listener] }, 'two listeners'],
  ['IAM::User', { Policies: ['launch'] }, 'no OS::Heat::AccessPolicy called "launch"'],
  ['S3::Bucket', { Tags: [{ Key: 'a', Value: 'b\r\nX-Container-Read: .r:*' }] }, 'line break'],
] as const)('%s with %j is refused', ([type, properties, message]) => {
  expect(() => validate(type, properties)).toThrow(message)
})

test.for(['PT1H1S', '30'])('a PauseTime of %s is refused', (PauseTime) => {
  const update_policy = { AutoScalingRollingUpdate: { PauseTime } }
  expect(() => validate('AutoScaling::AutoScalingGroup', group, { update_policy })).toThrow('at most an hour')
})

test.for([
  ['HTTP:8080/ping?deep', { type: 'HTTP', port: 8080, path: '/ping?deep' }],
  ['ssl:443', { type: 'TCP', port: 443 }],
  ['anything else', { type: 'HTTP', path: '/' }],
] as const)('the health check target %s', ([target, probe]) => {
  expect(probeOf(target)).toEqual(probe)
})
