parameter_defaults:
  replace: false
resource_registry:
  resources:
    child:
      inner:
        hooks: [pre-update, pre-delete]
