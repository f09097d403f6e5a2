import { integer } from '../../engine/resource/schema.ts'
import { compositeType } from '../common/define.ts'
import { problemIf } from '../common/property-rules.ts'
import {
  loadBalancerDependencies,
  expandInstances,
  groupAttributes,
  groupProperties,
  instanceList,
  rollingUpdate,
} from './group-instances.ts'

export const instanceGroup = compositeType({
  name: 'OS::Heat::InstanceGroup',
  scales: true,
  summary: 'A fixed number of instances from one launch configuration.',
  properties: {
    ...groupProperties,
    LaunchConfigurationName: groupProperties.LaunchConfigurationName.required(),
    Size: integer('How many instances there are.').required().updatable(),
  },
  updatePolicy: { RollingUpdate: rollingUpdate },
  attributes: groupAttributes,
  validate: ({ Size }) => problemIf(Size < 0, 'Size', 'Size cannot be negative'),
  implicitDependencies: loadBalancerDependencies,
  expand(group) {
    const { Size: size } = group.properties
    const sizing = { min: size, max: size, property: 'Size' }
    return expandInstances(group, { sizing, sizedBy: ['Size'], policy: 'RollingUpdate', labels: [] })
  },
  attribute: instanceList,
})
