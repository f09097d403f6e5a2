import { integer, number, string } from '../../../engine/resource/schema.ts'
import { localType } from '../../common/define.ts'
import type { AdjustmentKind } from './scaling-rules.ts'
import { keepUrl, policyUrl, scaleOnSignal } from './scaling-signal.ts'

const KINDS = new Map<string, AdjustmentKind>([
  ['change_in_capacity', 'change'],
  ['exact_capacity', 'exact'],
  ['percent_change_in_capacity', 'percent'],
])

export const scalingPolicy = localType({
  name: 'OS::Heat::ScalingPolicy',
  summary: 'A secret URL that resizes a scaling group when it is called.',
  onlyInStack: true,
  properties: {
    auto_scaling_group_id: string('The group, which is in this stack.').required(),
    adjustment_type: string('Whether the adjustment is added to the size, is the size, or is a percentage of it.')
      .required()
      .oneOf(...KINDS.keys())
      .updatable(),
    scaling_adjustment: number('The adjustment. A negative one shrinks the group.').required().updatable(),
    min_adjustment_step: integer('The fewest members that a percentage adds or removes.').range({ min: 0 }).updatable(),
    cooldown: number('Seconds after this policy has scaled the group in which all signals are ignored.').updatable(),
  },
  attributes: {
    alarm_url: { description: 'The URL to call with POST.', needsSignalUrl: true },
    signal_url: { description: 'The same URL. It needs no Keystone token.', needsSignalUrl: true },
  },
  validate: ({ adjustment_type: type, min_adjustment_step: step }) =>
    step !== undefined && type !== undefined && KINDS.get(type) !== 'percent'
      ? [{ property: 'min_adjustment_step', message: 'min_adjustment_step needs percent_change_in_capacity' }]
      : [],
  endpoint: {
    receive(policy, body, time) {
      const { auto_scaling_group_id: group, scaling_adjustment: amount, cooldown, ...rest } = policy.properties
      const kind = KINDS.get(rest.adjustment_type) ?? 'change'
      return scaleOnSignal(policy, { group, kind, amount, minStep: rest.min_adjustment_step, cooldown }, body, time)
    },
  },
  compute: (policy) => keepUrl(policy),
  attribute: (policy, name) => (name === 'show' ? null : policyUrl(policy)),
})
