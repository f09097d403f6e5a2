#!/bin/sh
set -eu
install -m 600 /dev/null /etc/shop.env
echo 'DATABASE_URL=postgres://shop:__PASSWORD__@__DATABASE__/shop' >/etc/shop.env
mkdir -p /srv/shop
echo "Served by $(hostname)" >/srv/shop/index.html
systemd-run --unit=shop --property=EnvironmentFile=/etc/shop.env python3 -m http.server --directory /srv/shop 8080
