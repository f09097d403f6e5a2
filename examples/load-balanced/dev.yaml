parameters:
  cidr: 10.81.0.0/24
  clients: 192.0.2.0/24
  web_servers: 1
  web_flavor: m1.tiny
  database_flavor: m1.tiny
  database_size: 1
  monitored: false
