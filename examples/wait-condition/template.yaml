heat_template_version: 2021-04-16

description: A server that the stack counts as done only once its boot script says so.

parameters:
  image: {type: string, default: Ubuntu 24.04}
  flavor: {type: string, default: m1.small}
  network: {type: string, default: private}

resources:
  handle:
    type: OS::Heat::WaitConditionHandle

  server:
    type: OS::Nova::Server
    properties:
      image: {get_param: image}
      flavor: {get_param: flavor}
      networks: [{network: {get_param: network}}]
      user_data_format: RAW
      user_data:
        str_replace:
          template: |
            #!/bin/sh
            if kernel=$(uname -r); then
              wc_notify --data-binary "{\"status\": \"SUCCESS\", \"id\": \"kernel\", \"data\": \"$kernel\"}"
            else
              wc_notify --data-binary '{"status": "FAILURE", "reason": "uname failed"}'
            fi
          params:
            wc_notify: {get_attr: [handle, curl_cli]}

  booted:
    type: OS::Heat::WaitCondition
    depends_on: server
    properties:
      handle: {get_resource: handle}
      timeout: 600

outputs:
  report:
    description: What the guest sent, by the id of each signal.
    value: {get_attr: [booted, data]}
