heat_template_version: 2021-04-16

description: A group of servers that alarms grow and shrink.

parameters:
  image: {type: string, default: cirros}
  flavor: {type: string, default: m1.tiny}
  network: {type: string, default: private}
  cooldown:
    type: number
    description: Seconds after the group has grown in which further signals are ignored.
    default: 60

resources:
  workers:
    type: OS::Heat::AutoScalingGroup
    properties:
      min_size: 1
      max_size: 4
      rolling_updates: {min_in_service: 1, max_batch_size: 2}
      resource:
        type: OS::Nova::Server
        properties:
          image: {get_param: image}
          flavor: {get_param: flavor}
          networks: [{network: {get_param: network}}]
          metadata:
            metering.server_group: {get_param: OS::stack_id}

  grow:
    type: OS::Heat::ScalingPolicy
    properties:
      auto_scaling_group_id: {get_resource: workers}
      adjustment_type: percent_change_in_capacity
      scaling_adjustment: 50
      cooldown: {get_param: cooldown}

  shrink:
    type: OS::Heat::ScalingPolicy
    properties:
      auto_scaling_group_id: {get_resource: workers}
      adjustment_type: change_in_capacity
      scaling_adjustment: -1

outputs:
  size:
    value: {get_attr: [workers, current_size]}
  servers:
    description: The ids of the servers, oldest first.
    value: {get_attr: [workers, refs]}
  addresses:
    value: {get_attr: [workers, outputs_list, networks, {get_param: network}, 0]}
  grow_url:
    value: {get_attr: [grow, alarm_url]}
  shrink_url:
    value: {get_attr: [shrink, alarm_url]}
