heat_template_version: 2021-04-16

description: A script that runs on a server whenever its input changes, and once more before the server is deleted.

parameters:
  image:
    type: string
    description: An image with os-collect-config, heat-config and its script hook.
    default: Ubuntu 24.04
  flavor: {type: string, default: m1.small}
  network: {type: string, default: private}
  greeting: {type: string, default: Hello}

resources:
  server:
    type: OS::Nova::Server
    properties:
      image: {get_param: image}
      flavor: {get_param: flavor}
      networks: [{network: {get_param: network}}]
      user_data_format: SOFTWARE_CONFIG

  script:
    type: OS::Heat::SoftwareConfig
    properties:
      group: script
      inputs: [{name: greeting}]
      outputs: [{name: result}]
      config: |
        #!/bin/sh
        echo "Running for $deploy_action"
        printf '%s, world' "$greeting" > "$heat_outputs_path.result"

  greet:
    type: OS::Heat::SoftwareDeployment
    properties:
      config: {get_resource: script}
      server: {get_resource: server}
      actions: [CREATE, UPDATE, DELETE]
      input_values:
        greeting: {get_param: greeting}

outputs:
  result:
    value: {get_attr: [greet, result]}
  log:
    value: {get_attr: [greet, deploy_stdout]}
