heat_template_version: 2018-08-31
parameters:
  text: { type: string }
resources:
  network:
    type: OS::Neutron::Net
  secret:
    type: OS::Heat::RandomString
    depends_on: network
  child:
    type: child.yaml
    depends_on: secret
    properties: { text: { get_param: text } }
outputs:
  network: { value: { get_resource: network } }
  secret: { value: { get_attr: [secret, value] } }
