heat_template_version: 2021-04-16

parameters:
  image: {type: string}
  flavor: {type: string}
  network: {type: string}
  release: {type: string}
  admin_password: {type: string, hidden: true}

resources:
  server:
    type: OS::Nova::Server
    properties:
      image: {get_param: image}
      flavor: {get_param: flavor}
      networks:
        - network: {get_param: network}
      metadata:
        release: {get_param: release}
      admin_pass: {get_param: admin_password}
      user_data_format: RAW
      user_data: {get_file: ../scripts/boot.sh}

outputs:
  address:
    value: {get_attr: [server, first_address]}
