#!/bin/sh
set -eu
apt-get update && apt-get install -y nginx
echo "$(hostname), with its database at __DATABASE__" >/var/www/html/index.html
