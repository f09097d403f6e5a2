parameter_defaults:
  image: cirros
  flavor: m1.tiny
  release: first
