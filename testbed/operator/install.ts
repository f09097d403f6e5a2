import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { loadAll } from 'js-yaml'
import { ClusterClient, type KubeObject } from '../cluster/client.ts'
import { outputOf } from '../process/process.ts'

export const HOME = 'heatstack-system'
export const ACCOUNT = 'heatstack-operator'

const ROOT = join(import.meta.dirname, '../..')
const installs = new Map<string, Promise<string>>()

export function objectsIn(yaml: string): KubeObject[] {
  return loadAll(yaml).filter(Boolean)
}

/** `folder` is from the repository's root. */
export async function kustomized(folder: string): Promise<KubeObject[]> {
  return objectsIn(await outputOf('kubectl', ['kustomize', join(ROOT, folder)]))
}

/** Deployments get no replicas: on a cluster with nodes, their Pods would take the stacks from the tests' processes. */
export async function applyWithoutPods(cluster: ClusterClient, folder: string): Promise<void> {
  const objects = await kustomized(folder)
  for (const { kind, spec } of objects) if (kind === 'Deployment') spec.replicas = 0
  const input = JSON.stringify({ apiVersion: 'v1', kind: 'List', items: objects })
  await cluster.kubectl(['apply', '--server-side', '--warnings-as-errors', '-f', '-'], { input })
}

/** Applies deploy/, and gives a kubeconfig for its service account. */
export async function install(cluster: ClusterClient): Promise<string> {
  await applyWithoutPods(cluster, 'deploy')
  return cluster.kubeconfigFor(HOME, ACCOUNT)
}

/** The same, unless this process or another has done it. */
export function installOnce({ kubeconfig }: { readonly kubeconfig: string }): Promise<string> {
  const cluster = new ClusterClient(kubeconfig)
  const path = cluster.kubeconfigPath(HOME, ACCOUNT)
  const done = installs.get(kubeconfig) ?? (existsSync(path) ? Promise.resolve(path) : install(cluster))
  installs.set(kubeconfig, done)
  return done
}
