#!/bin/sh
set -eu
# The volume is attached once the server is up, under the first 20 characters of its id.
disk=/dev/disk/by-id/virtio-$(printf %.20s '__VOLUME__')
until [ -e "$disk" ]; do sleep 1; done
blkid "$disk" || mkfs.ext4 "$disk"
mkdir -p /var/lib/postgresql
echo "$disk /var/lib/postgresql ext4 defaults,nofail 0 2" >>/etc/fstab
mount /var/lib/postgresql
apt-get update && apt-get install -y postgresql
pg_conftool set listen_addresses '*'
systemctl restart postgresql
