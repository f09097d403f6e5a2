import { expect } from 'vitest'
import type { Resources, Row } from '../row.ts'
import { param, resource } from '../shorthand.ts'

const SETTINGS = {
  coe: 'kubernetes',
  image: 'cluster-node',
  external_network: 'public',
  flavor: 'm1.tiny',
  docker_volume_size: 5,
}

const TEMPLATES: Resources = {
  first: resource('Magnum::ClusterTemplate', { ...SETTINGS, labels: { kube_tag: 'v1.23.3' } }),
  second: resource('Magnum::ClusterTemplate', SETTINGS),
}

export const rows: Row[] = [
  {
    type: 'OS::Magnum::ClusterTemplate',
    cloud: 'admin',
    properties: {
      ...SETTINGS,
      master_flavor: 'm1.small',
      dns_nameserver: '192.0.2.53',
      network_driver: 'calico',
      volume_driver: 'cinder',
      http_proxy: '',
      no_proxy: 'localhost,10.0.0.1',
      labels: { kube_tag: 'v1.23.3', boot_volume_size: 10, auto_healing_enabled: true },
    },
    update: { public: true },
    replace: { floating_ip_enabled: false },
    attributes: { show: { cluster_distro: 'lab', network_driver: 'calico', public: false, tags: null } },
    updated: { show: { public: true } },
  },
  {
    type: 'OS::Magnum::Cluster',
    base: TEMPLATES,
    properties: { cluster_template: param('first'), node_count: 2, discovery_url: 'https://discovery.example/1' },
    update: { node_count: 3, create_timeout: 30 },
    replace: { cluster_template: param('second') },
    attributes: (ids) => ({
      status: 'CREATE_COMPLETE',
      cluster_template_id: ids.first,
      api_address: 'https://10.250.0.1:6443',
      discovery_url: 'https://discovery.example/1',
      create_timeout: 60,
      node_count: 2,
      master_addresses: [expect.any(String)],
      show: { labels: { kube_tag: 'v1.23.3' } },
    }),
    updated: { status: 'UPDATE_COMPLETE', node_count: 3, node_addresses: expect.objectContaining({ length: 3 }) },
  },
]
