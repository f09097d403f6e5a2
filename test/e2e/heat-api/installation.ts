import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { TestAPI } from 'vitest'
import { startCluster } from '../../../testbed/cluster/kubernetes.ts'
import { installHeatApi, startHeatApi } from '../../../testbed/heat-api/heat-api.ts'
import { startOperator } from '../../../testbed/operator/operator.ts'
import { freePort, outputOf, temporaryFolder } from '../../../testbed/process/process.ts'
import { startSimulator } from '../../../testbed/simulator/index.ts'
import { authUrlOf, namespaceFor, StoredObjects, userOf } from './tenants.ts'

export const BASE_URL = 'https://heat.example.org/orchestration'
export const SMALL_BODY_BYTES = 2000

async function makeCertificate(folder: string) {
  const [cert, key] = [join(folder, 'cert'), join(folder, 'key')]
  const kind = 'req -x509 -newkey ed25519 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1'.split(' ')
  await outputOf('openssl', [...kind, '-out', cert, '-keyout', key])
  return { cert, key }
}

/** An operator and three replicas of the API. The projects `demo`, `other` and `admin` have namespaces of those names. */
export async function install() {
  const folder = temporaryFolder('heat-api')
  const [simulator, cluster, certificate] = await Promise.all([
    startSimulator(),
    startCluster(),
    makeCertificate(folder.path),
  ])
  await cluster.apply(...['demo', 'other', 'admin'].map((name) => namespaceFor(name, name)))
  const kubeconfig = await installHeatApi({ cluster })
  const debug = '--log-level=trace'
  const common = { cluster, kubeconfig, authUrl: authUrlOf(simulator), network: '127.0.0.1/32', args: [debug] }
  const metrics = `127.0.0.1:${await freePort()}`
  const limits = [`--max-body-bytes=${SMALL_BODY_BYTES}`, '--max-requests-per-second=1']
  const [api, allProjects, strict, operator] = await Promise.all([
    startHeatApi({ ...common, allProjects: false }),
    startHeatApi(common),
    startHeatApi({
      ...common,
      allProjects: false,
      certificate,
      args: [debug, ...limits, `--metrics-address=${metrics}`, `--url=${BASE_URL}/`],
    }),
    startOperator({ cluster, args: [debug] }),
  ])
  const stored = new StoredObjects(cluster)
  const processes = [api, allProjects, strict, operator]
  return {
    simulator,
    cluster,
    stored,
    /** Serves only the projects of labelled namespaces. */
    api,
    allProjects,
    /** Has TLS, metrics, a base URL and low limits. */
    strict: { url: strict.url, ca: readFileSync(certificate.cert), metricsUrl: `http://${metrics}/metrics` },
    operator,
    user: (name: string, { url }: { readonly url: string } = api) => userOf(simulator, name, url),
    logs: () => processes.map((each) => each.logs()).join(''),
    async stop() {
      await Promise.all([stored.close(), ...processes.map((each) => each.kill())])
      await Promise.all([cluster.stop(), simulator.stop()])
      folder.remove()
    },
  }
}

export type Installation = Awaited<ReturnType<typeof install>>

export type InstalledTest = TestAPI<{ site: Installation }>
