import { items } from '../../engine/resource/coerce.ts'
import { integer, listOf, string } from '../../engine/resource/schema.ts'
import { compositeType } from '../common/define.ts'
import { sizeProblems } from '../heat/scaling/scaling-group.ts'
import { problemIf } from '../common/property-rules.ts'
import { NO_EQUIVALENT } from './common/common-properties.ts'
import {
  loadBalancerDependencies,
  expandInstances,
  groupAttributes,
  groupProperties,
  instanceList,
  rollingUpdate,
} from './group-instances.ts'
import { exactlyOne } from './common/property-rules.ts'

const SIZES = ['MinSize', 'MaxSize', 'DesiredCapacity'] as const

export const autoScalingGroup = compositeType({
  name: 'AWS::AutoScaling::AutoScalingGroup',
  scales: true,
  summary: 'A number of instances that scaling policies can change.',
  properties: {
    ...groupProperties,
    InstanceId: string('A server to copy, in place of a launch configuration.').custom('nova.server'),
    MinSize: integer('The fewest instances.').required().updatable(),
    MaxSize: integer('The most instances.').required().updatable(),
    DesiredCapacity: integer('How many instances there are at first, and whenever this value changes.').updatable(),
    Cooldown: integer('Seconds after any change of the group in which signals are ignored.').updatable(),
    VPCZoneIdentifier: listOf('The one subnet of the instances.', string('A subnet.')),
    HealthCheckGracePeriod: integer('Seconds before a new instance is checked.').unsupported(NO_EQUIVALENT),
    HealthCheckType: string('What checks the instances.').oneOf('EC2', 'ELB').unsupported(NO_EQUIVALENT),
  },
  updatePolicy: { AutoScalingRollingUpdate: rollingUpdate },
  attributes: groupAttributes,
  validate: (_, terms) => [
    ...sizeProblems(terms, SIZES),
    ...exactlyOne(terms, 'LaunchConfigurationName', 'InstanceId'),
    ...problemIf(
      (items(terms.get('VPCZoneIdentifier') ?? [])?.length ?? 0) > 1,
      'VPCZoneIdentifier',
      'give one subnet at most',
    ),
  ],
  implicitDependencies: loadBalancerDependencies,
  expand(group) {
    const { MinSize: min, MaxSize: max, DesiredCapacity: desired, Cooldown: cooldown } = group.properties
    return expandInstances(group, {
      sizing: { min, max, desired, cooldown, property: desired ? 'DesiredCapacity' : 'MinSize' },
      sizedBy: SIZES,
      policy: 'AutoScalingRollingUpdate',
      labels: ['metering.AutoScalingGroupName'],
    })
  },
  attribute: instanceList,
})
