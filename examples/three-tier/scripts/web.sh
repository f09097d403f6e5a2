#!/bin/sh
set -eu
backends='__BACKENDS__'
apt-get update && apt-get install -y nginx
{
  echo 'upstream app {'
  for address in $backends; do echo "  server $address:8080;"; done
  echo '}'
  echo 'server { listen 80 default_server; location / { proxy_pass http://app; } }'
} >/etc/nginx/sites-available/default
systemctl reload nginx
