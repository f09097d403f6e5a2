heat_template_version: 2018-08-31
resources:
  server:
    type: OS::Heat::DeployedServer
    properties: { software_config_transport: POLL_SERVER_HEAT }
  config:
    type: OS::Heat::SoftwareConfig
    depends_on: server
    properties:
      group: script
      config: echo $greeting
      inputs: [{ name: greeting, default: hello }]
      outputs: [{ name: result }]
  deployment:
    type: OS::Heat::SoftwareDeployment
    properties:
      name: greet
      server: { get_resource: server }
      config: { get_resource: config }
      input_values: { greeting: hi }
      signal_transport: HEAT_SIGNAL
outputs:
  result: { value: { get_attr: [deployment, result] } }
