heat_template_version: 2021-04-16

parameters:
  image: {type: string}
  flavor: {type: string}
  network: {type: string}

resources:
  server:
    type: OS::Nova::Server
    properties:
      image: {get_param: image}
      flavor: {get_param: flavor}
      networks:
        - network: {get_param: network}
      user_data_format: RAW
      user_data: {get_file: boot.sh}

outputs:
  address:
    value: {get_attr: [server, first_address]}
