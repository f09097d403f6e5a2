# Each case is one stack. A step gives new parameters, calls a policy, or waits.
# With `desired`, the template's desired_capacity line is switched on. See README.md.
template: |
  heat_template_version: 2021-04-16
  parameters:
    min: {type: number, default: 1}
    max: {type: number, default: 6}
    group_cooldown: {type: number, default: 0}
    policy_cooldown: {type: number, default: 0}
    colour: {type: string, default: red}
  resources:
    group:
      type: OS::Heat::AutoScalingGroup
      properties:
        min_size: {get_param: min}
        max_size: {get_param: max}
        # desired_capacity: N
        cooldown: {get_param: group_cooldown}
        resource:
          type: OS::Heat::Value
          properties: {value: {colour: {get_param: colour}}}
    up:
      type: OS::Heat::ScalingPolicy
      properties:
        auto_scaling_group_id: {get_resource: group}
        adjustment_type: change_in_capacity
        scaling_adjustment: 1
        cooldown: {get_param: policy_cooldown}
    down:
      type: OS::Heat::ScalingPolicy
      properties: {auto_scaling_group_id: {get_resource: group}, adjustment_type: change_in_capacity, scaling_adjustment: -2}
    exactly_nine:
      type: OS::Heat::ScalingPolicy
      properties: {auto_scaling_group_id: {get_resource: group}, adjustment_type: exact_capacity, scaling_adjustment: 9}
    half_more:
      type: OS::Heat::ScalingPolicy
      properties: {auto_scaling_group_id: {get_resource: group}, adjustment_type: percent_change_in_capacity, scaling_adjustment: 50}
    tenth_less:
      type: OS::Heat::ScalingPolicy
      properties: {auto_scaling_group_id: {get_resource: group}, adjustment_type: percent_change_in_capacity, scaling_adjustment: -10}
    tenth_more_but_two:
      type: OS::Heat::ScalingPolicy
      properties:
        auto_scaling_group_id: {get_resource: group}
        adjustment_type: percent_change_in_capacity
        scaling_adjustment: 10
        min_adjustment_step: 2
  outputs:
    current_size: {value: {get_attr: [group, current_size]}}
    refs: {value: {get_attr: [group, refs]}}
    refs_with_path: {value: {get_attr: [group, refs, 0]}}
    refs_map: {value: {get_attr: [group, refs_map]}}
    outputs: {value: {get_attr: [group, outputs, value]}}
    outputs_list: {value: {get_attr: [group, outputs_list, value, colour]}}
    outputs_without_path: {value: {get_attr: [group, outputs_list]}}
    oldest: {value: {get_attr: [group, resource.0]}}
    oldest_value: {value: {get_attr: [group, resource.0.value]}}
    oldest_colour: {value: {get_attr: [group, resource.0, value, colour]}}
    newest: {value: {get_attr: [group, resource.-1]}}
    third: {value: {get_attr: [group, resource.2]}}
cases:
  change and exact capacity keep within the bounds:
    [{parameters: {max: 4}}, {signal: up}, {signal: exactly_nine}, {signal: up}, {signal: down}, {signal: down}, {signal: down}]
  percentages are rounded towards zero but never to it:
    [{parameters: {}}, {signal: half_more}, {signal: half_more}, {signal: half_more}, {signal: tenth_less}, {signal: tenth_more_but_two}]
  a scaled size outlasts updates until a bound or desired_capacity moves it:
    - parameters: {}
    - signal: up
    - signal: up
    - parameters: {colour: blue}
    - parameters: {colour: blue, max: 2}
    - {parameters: {colour: blue}, desired: 4}
    - {parameters: {colour: blue, min: 0}, desired: 0}
    - parameters: {colour: blue, min: 0, max: 0}
  an empty group grows:
    [{parameters: {min: 0}}, {signal: half_more}, {signal: up}, {signal: down}]
  a policy's cooldown holds back every policy:
    [{parameters: {policy_cooldown: 600}}, {signal: half_more}, {signal: up}, {signal: up}, {signal: down}]
  a group's cooldown follows its creation, and outranks a shorter one of a policy:
    [{parameters: {group_cooldown: 60}}, {signal: up}, {wait: 61}, {signal: up}, {signal: up}]
