import type { KubeObject } from '../cluster/client.ts'
import { HOME, objectsIn } from './install.ts'
import { outputOf } from '../process/process.ts'

export const CHART = 'charts/heatstack-operator'

export async function rendered(values: object = {}, release = 'heatstack-operator'): Promise<KubeObject[]> {
  const args = ['template', release, CHART, `--namespace=${HOME}`, '--kube-version=1.34.0', '--values=-']
  return objectsIn(await outputOf('helm', args, { input: JSON.stringify(values) }))
}

const enabled = { enabled: true }
export const MONITORING = { serviceMonitor: enabled, prometheusRule: enabled, dashboard: enabled }
export const HEAT_API = { enabled: true, authUrl: 'https://keystone.example.com/v3' }

/** Every value that shapes an object of Kubernetes' own, away from its default. */
export const CUSTOMISED = {
  image: { repository: 'registry.example/heat', digest: `sha256:${'0'.repeat(64)}`, pullPolicy: 'Always' },
  imagePullSecrets: [{ name: 'pull' }],
  replicas: 3,
  namespaces: ['team-a'],
  shards: [
    { name: 'large', selector: 'size in (large, huge)', replicas: 0, resources: { limits: { memory: '4Gi' } } },
    { name: 'rest', selector: 'size notin (large, huge)' },
  ],
  allowNetworks: ['10.0.0.0/8', 'fd00::/8'],
  logLevel: 'debug',
  extraArgs: ['--max-resources=20000'],
  signals: {
    tlsSecret: 'inner',
    service: { type: 'LoadBalancer', port: 443, annotations: { a: 'b' }, loadBalancerSourceRanges: ['192.0.2.0/24'] },
    ingress: {
      enabled: true,
      host: 'signals.example.com',
      className: 'edge',
      tlsSecret: 'outer',
      annotations: { c: 'd' },
    },
  },
  serviceAccount: { annotations: { e: 'f' } },
  podAnnotations: { g: 'h' },
  podLabels: { team: 'platform' },
  priorityClassName: 'system-cluster-critical',
  nodeSelector: { pool: 'system' },
  tolerations: [{ key: 'system', operator: 'Exists' }],
  affinity: { nodeAffinity: {} },
  topologySpreadConstraints: [{ maxSkew: 1, topologyKey: 'zone', whenUnsatisfiable: 'DoNotSchedule' }],
  env: [{ name: 'NODE_EXTRA_CA_CERTS', value: '/ca/ca.crt' }],
  volumes: [{ name: 'ca', configMap: { name: 'ca' } }],
  volumeMounts: [{ name: 'ca', mountPath: '/ca' }],
}
