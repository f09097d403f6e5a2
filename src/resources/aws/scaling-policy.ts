import { integer, string } from '../../engine/resource/schema.ts'
import { localType } from '../common/define.ts'
import type { AdjustmentKind } from '../heat/scaling/scaling-rules.ts'
import { keepUrl, policyUrl, scaleOnSignal } from '../heat/scaling/scaling-signal.ts'

const KINDS = new Map<string, AdjustmentKind>([
  ['ChangeInCapacity', 'change'],
  ['ExactCapacity', 'exact'],
  ['PercentChangeInCapacity', 'percent'],
])

export const scalingPolicy = localType({
  name: 'AWS::AutoScaling::ScalingPolicy',
  summary: 'A secret URL that resizes a scaling group when it is called. `Ref` gives the URL.',
  onlyInStack: true,
  properties: {
    AutoScalingGroupName: string('A reference to the group, which is in this stack.').required(),
    AdjustmentType: string('Whether the adjustment is added to the size, is the size, or is a percentage of it.')
      .required()
      .oneOf(...KINDS.keys())
      .updatable(),
    ScalingAdjustment: integer('The adjustment. A negative one shrinks the group.').required().updatable(),
    MinAdjustmentStep: integer('The fewest instances that a percentage adds or removes.').range({ min: 0 }).updatable(),
    Cooldown: integer('Seconds after this policy has scaled the group in which all signals are ignored.').updatable(),
  },
  attributes: { AlarmUrl: { description: 'The URL to call with POST.', needsSignalUrl: true } },
  validate: ({ AdjustmentType: type, MinAdjustmentStep: step }) =>
    step !== undefined && type !== undefined && KINDS.get(type) !== 'percent'
      ? [{ property: 'MinAdjustmentStep', message: 'MinAdjustmentStep needs PercentChangeInCapacity' }]
      : [],
  endpoint: {
    receive(policy, body, time) {
      const { AutoScalingGroupName: group, ScalingAdjustment: amount, Cooldown: cooldown, ...rest } = policy.properties
      const kind = KINDS.get(rest.AdjustmentType) ?? 'change'
      return scaleOnSignal(policy, { group, kind, amount, minStep: rest.MinAdjustmentStep, cooldown }, body, time)
    },
  },
  needsSignalUrl: () => true,
  compute: (policy) => keepUrl(policy),
  reference: (policy) => policyUrl(policy),
  attribute: (policy, name) => (name === 'show' ? null : policyUrl(policy)),
})
