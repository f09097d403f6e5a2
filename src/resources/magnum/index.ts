import type { ServiceDescriptor } from '../cloud/service-descriptor.ts'
import { clusterTemplate } from './cluster-template.ts'
import { cluster } from './cluster.ts'

/** Kubernetes clusters. */
export const magnumService: ServiceDescriptor = {
  endpoint: {
    name: 'container-infra',
    title: 'Magnum',
    types: ['container-infra', 'container-infrastructure-management', 'container-infrastructure'],
    version: 'v1',
    // From 1.13, a cluster has no `stack_id`.
    microversions: { newest: '1.10', name: 'container-infra' },
    usually: { singular: undefined },
    collections: { clusters: { detail: 'detail' } },
    notFound: { formats: [], alwaysJson: true },
  },
  types: [cluster, clusterTemplate],
  lookups: {
    'magnum.cluster_template': {
      noun: 'cluster template',
      service: 'container-infra',
      collection: 'clustertemplates',
      types: ['OS::Magnum::ClusterTemplate'],
      preferOwn: true,
      normalize: ({ uuid, name, project_id }) => ({ id: uuid, name, project_id }),
    },
  },
}
