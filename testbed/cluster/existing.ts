import { writeFileSync } from 'node:fs'
import { outputOf } from '../process/process.ts'
import { ClusterClient } from './client.ts'
import type { ControlPlane } from './control-plane.ts'

/** A cluster that someone else started and will throw away, as the current context of the kubeconfig `given`. */
export async function borrowCluster(given: string, kubeconfig: string): Promise<ControlPlane> {
  const copy = await outputOf('kubectl', [`--kubeconfig=${given}`, 'config', 'view', '--minify', '--flatten'])
  writeFileSync(kubeconfig, copy, { mode: 0o600 })
  const selection = ['--all-namespaces', '--selector=app.kubernetes.io/name=heatstack-operator']
  const operators = await new ClusterClient(kubeconfig).list('deployments', ...selection)
  if (operators.some(({ spec }) => spec.replicas > 0)) {
    throw new Error(`the cluster of ${given} runs the operator, and the tests would stop it: use an empty one`)
  }
  return {
    restartApiServer: () => Promise.reject(new Error('the API server of a borrowed cluster cannot be restarted')),
    stop: () => Promise.resolve(),
  }
}
