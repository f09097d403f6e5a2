import { expect, onTestFinished, test } from 'vitest'
import type { Cloud } from '../../../src/resources/cloud/cloud.ts'
import { ScalingStack } from '../../unit/resources/heat/scaling-stack.ts'
import { api, testCloud } from '../../../testbed/cloud/cloud.ts'

function template(flavor: string, UpdatePolicy: object = {}) {
  const Resources = {
    Launch: { Type: 'AWS::AutoScaling::LaunchConfiguration', Properties: { ImageId: 'cirros', InstanceType: flavor } },
    Group: {
      Type: 'AWS::AutoScaling::AutoScalingGroup',
      UpdatePolicy,
      Properties: {
        AvailabilityZones: { 'Fn::GetAZs': '' },
        LaunchConfigurationName: { Ref: 'Launch' },
        VPCZoneIdentifier: ['private-subnet'],
        MinSize: '1',
        MaxSize: '2',
      },
    },
    Grow: {
      Type: 'AWS::AutoScaling::ScalingPolicy',
      Properties: {
        AutoScalingGroupName: { Ref: 'Group' },
        AdjustmentType: 'ChangeInCapacity',
        ScalingAdjustment: '1',
      },
    },
  }
  const Outputs = { Grow: { Value: { Ref: 'Grow' } } }
  return JSON.stringify({ AWSTemplateFormatVersion: '2010-09-09', Resources, Outputs })
}

test('a new launch configuration reaches old instances only under a rolling update policy', async () => {
  const { access, cloud } = await testCloud()
  const stack = new ScalingStack<Cloud>({ name: 'aws-group', cloud: access })
  onTestFinished(async () => expect((await stack.delete()).released).toBe(true))
  const servers = async () => {
    expect(stack.view.failure).toBeUndefined()
    const ids = Object.entries(stack.ids).flatMap(([path, id]) => (path.startsWith('Group/') ? id : []))
    return (await Promise.all(ids.map((id) => api(cloud, 'compute').read('servers', id)))) as {
      flavor: { original_name: string }
    }[]
  }
  const flavors = async () => (await servers()).map(({ flavor }) => flavor.original_name).toSorted()

  await stack.apply(template('m1.tiny'))
  const labels = { 'metering.groupname': stack.ids.Group, 'metering.AutoScalingGroupName': stack.ids.Group }
  expect(await servers()).toMatchObject([{ metadata: labels }])

  await stack.apply(template('m1.small'))
  expect(await flavors()).toEqual(['m1.tiny'])
  await stack.call(stack.outputs.Grow)
  expect(await flavors()).toEqual(['m1.small', 'm1.tiny'])

  await stack.apply(template('m1.medium', { AutoScalingRollingUpdate: { MaxBatchSize: '2' } }))
  expect(await flavors()).toEqual(['m1.medium', 'm1.medium'])
})

const parameters = {
  ImageId: { type: 'string' },
  InstanceType: { type: 'string' },
  Tags: { type: 'comma_delimited_list' },
}
const member = { heat_template_version: '2013-05-23', parameters, outputs: { PublicIp: { value: 'a' } } }
const extras = {
  files: { 'member.yaml': JSON.stringify(member) },
  environments: ['resource_registry: {"AWS::EC2::Instance": member.yaml}'],
}
const instanceGroup = (InstanceType: string) =>
  JSON.stringify({
    AWSTemplateFormatVersion: '2010-09-09',
    Resources: {
      Launch: { Type: 'AWS::AutoScaling::LaunchConfiguration', Properties: { ImageId: 'cirros', InstanceType } },
      Group: {
        Type: 'OS::Heat::InstanceGroup',
        UpdatePolicy: { RollingUpdate: { MinInstancesInService: 3, MaxBatchSize: 2 } },
        Properties: { AvailabilityZones: [], LaunchConfigurationName: { Ref: 'Launch' }, Size: 4 },
      },
    },
  })

test('a template with only some outputs stands in for instances, and one added for a rolling update replaces the oldest', async () => {
  const stack = new ScalingStack<Cloud>({ cloud: (await testCloud()).access })
  onTestFinished(async () => expect((await stack.delete()).released).toBe(true))
  const members = () => Object.keys(stack.ids).filter((path) => path.startsWith('Group/'))
  await stack.apply(instanceGroup('m1.tiny'), extras)
  const before = members()
  await stack.apply(instanceGroup('m1.small'), extras)
  expect(stack.view).toMatchObject({ stackStatus: 'UPDATE_COMPLETE' })
  expect([members().length, members().filter((path) => before.includes(path)).length]).toEqual([4, 3])
})
