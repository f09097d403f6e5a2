import { basename } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { outputOf, run } from '../process/process.ts'
import type { ControlPlane, ControlPlaneOptions } from './control-plane.ts'

/** A kind cluster, for machines with a Docker engine and no Kubernetes binaries. It always has a controller manager. */
export async function startKind(
  folder: string,
  kubeconfig: string,
  options: ControlPlaneOptions,
): Promise<ControlPlane> {
  if (options.apiServerArgs?.length) throw new Error('apiServerArgs needs kube-apiserver and etcd on PATH, not kind')
  const name = basename(folder).toLowerCase()
  const cluster = ['cluster', '--name', name, '--kubeconfig', kubeconfig]
  await outputOf('kind', ['create', ...cluster])
  return {
    async restartApiServer(whileDown) {
      await outputOf('docker', ['stop', `${name}-control-plane`])
      await whileDown?.()
      await outputOf('docker', ['start', `${name}-control-plane`])
      for (let attempt = 0; attempt < 120; attempt++) {
        if ((await run('kubectl', ['--kubeconfig', kubeconfig, 'get', '--raw=/readyz'])).code === 0) return
        await sleep(1000)
      }
      throw new Error(`the API server of kind cluster ${name} did not come back`)
    },
    async stop() {
      await outputOf('kind', ['delete', ...cluster])
    },
  }
}
