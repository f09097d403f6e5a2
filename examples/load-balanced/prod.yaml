parameters:
  cidr: 10.82.0.0/24
  web_servers: 3
  web_flavor: m1.small
  database_flavor: m1.medium
  database_size: 10
  monitored: true

resource_registry:
  resources:
    # An update that would replace the database's disk fails instead.
    database_volume:
      restricted_actions: replace
