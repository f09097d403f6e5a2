#!/bin/sh
# Installs the OpenStack lab's Debian packages, unless they are there. Starts nothing.
set -eu

# Among the last things that `openstack-lab install` makes.
[ -d /usr/local/share/openstack-lab/usr/lib/python3/dist-packages/heat_cfntools ] && exit 0

if ! grep -qsx 'VERSION_CODENAME=bookworm' /etc/os-release; then
  echo "The OpenStack lab needs Debian 12. \`npm test\` runs the same cloud tests against the simulator." >&2
  exit 1
fi
if [ "$(id -u)" != 0 ]; then
  echo "The OpenStack lab is not installed. Run this once, then try again: sudo $0" >&2
  exit 1
fi

export DEBIAN_FRONTEND=noninteractive
apt-get update -q
[ -x /usr/bin/python3 ] || apt-get install -y -q --no-install-recommends python3
exec "$(dirname "$0")/../testbed/lab/openstack-lab" install
