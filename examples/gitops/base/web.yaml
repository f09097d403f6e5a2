heat_template_version: 2021-04-16

parameters:
  network: {type: string}
  release: {type: string}
  admin_password: {type: string, hidden: true}

resources:
  web:
    type: lib/server.yaml
    properties:
      network: {get_param: network}
      release: {get_param: release}
      admin_password: {get_param: admin_password}

outputs:
  address:
    value: {get_attr: [web, address]}
  release:
    value: {get_param: release}
