parameters:
  zones: c,d
parameter_defaults:
  seconds: 0
resource_registry:
  App::Child: child.yaml
