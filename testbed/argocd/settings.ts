import { randomUUID } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { dump, load } from 'js-yaml'
import type { ClusterClient, KubeObject } from '../cluster/client.ts'

export const ARGO_CD_NAMESPACE = 'argocd'
export const ARGOCD_CM = join(import.meta.dirname, '../../argocd/argocd-cm.yaml')

function metadata(name: string, labels: object = {}): object {
  return { name, namespace: ARGO_CD_NAMESPACE, labels: { 'app.kubernetes.io/part-of': 'argocd', ...labels } }
}

/** The binary does not carry its CRDs, and it works with ones that accept any field. */
export function argoCdDefinitions(): object[] {
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } }
  return ['Application', 'ApplicationSet', 'AppProject'].map((kind) => {
    const plural = `${kind.toLowerCase()}s`
    const versions = [{ name: 'v1alpha1', served: true, storage: true, schema }]
    return {
      apiVersion: 'apiextensions.k8s.io/v1',
      kind: 'CustomResourceDefinition',
      metadata: { name: `${plural}.argoproj.io` },
      spec: { group: 'argoproj.io', names: { kind, plural }, scope: 'Namespaced', versions },
    }
  })
}

/** Where a test cluster's API server is, and how its administrator logs in. */
export function accessTo({ kubeconfig }: ClusterClient): { server: string; config: object } {
  const { clusters, users }: KubeObject = load(readFileSync(kubeconfig, 'utf8'))
  const [{ cluster }, { user }] = [clusters[0], users[0]]
  const tlsClientConfig = {
    caData: cluster['certificate-authority-data'],
    certData: user['client-certificate-data'],
    keyData: user['client-key-data'],
  }
  return { server: cluster.server, config: { bearerToken: user.token, tlsClientConfig } }
}

function clusterSecret(cluster: ClusterClient, index: number): object {
  const { server, config } = accessTo(cluster)
  const name = `cluster-${index}`
  return {
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: metadata(name, { 'argocd.argoproj.io/secret-type': 'cluster' }),
    stringData: { name, server, config: JSON.stringify(config) },
  }
}

/** What an install has besides its Pods, with this project's health check and actions. */
export function argoCdSettings(clusters: readonly ClusterClient[]): object[] {
  const data = {
    ...(load(readFileSync(ARGOCD_CM, 'utf8')) as KubeObject).data,
    // As in Argo CD's own install.yaml, a change of status refreshes an Application only if it changes the health.
    'resource.customizations.ignoreResourceUpdates.all': dump({ jsonPointers: ['/status'] }),
    // Watching every kind would take most of the tests' CPU time.
    'resource.inclusions': dump([{ apiGroups: ['', 'heatstack.dev'], kinds: ['ConfigMap', 'Secret', 'HeatStack'] }]),
    'cluster.inClusterEnabled': 'false',
  }
  const anything = { sourceRepos: ['*'], destinations: [{ server: '*', namespace: '*' }] }
  return [
    { apiVersion: 'v1', kind: 'Namespace', metadata: { name: ARGO_CD_NAMESPACE } },
    { apiVersion: 'v1', kind: 'ConfigMap', metadata: metadata('argocd-cm'), data },
    { apiVersion: 'v1', kind: 'ConfigMap', metadata: metadata('argocd-rbac-cm') },
    {
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: metadata('argocd-secret'),
      stringData: { 'server.secretkey': randomUUID() },
    },
    { apiVersion: 'argoproj.io/v1alpha1', kind: 'AppProject', metadata: metadata('default'), spec: anything },
    ...clusters.map(clusterSecret),
  ]
}
