import { randomBytes } from 'node:crypto'
import { sharedCluster } from '../../../testbed/cluster/kubernetes.ts'
import { startInstallation } from '../../../testbed/heat-api/installation.ts'
import { emptyProject } from '../empty-project.ts'

/** A new project of the lab, with a heatstack-api and an operator of its own. Its user's password is its name. */
export async function servedProject(prefix: string) {
  const name = `${prefix}-${randomBytes(4).toString('hex')}`
  const cluster = await sharedCluster()
  const namespace = await cluster.namespace(prefix)
  const { variables, cloud, remove } = await emptyProject(name)
  const start = async () => {
    await cluster.kubectl(['label', 'namespace', namespace.name, `heatstack.dev/project=${variables.OS_PROJECT_ID}`])
    return startInstallation({ cluster, authUrl: variables.OS_AUTH_URL, namespaces: [namespace] })
  }
  const installation = await start().catch((error: unknown) => remove().then(() => Promise.reject(error)))
  return {
    name,
    variables,
    cloud,
    apiUrl: installation.api.url,
    endpoint: `${installation.api.url}/v1/${variables.OS_PROJECT_ID}`,
    /** A stack that a client made in the catalog's Heat by mistake is not among these. */
    async stackNames(): Promise<string[]> {
      return (await namespace.list<{ spec: { stackName: string } }>('heatstacks')).map(({ spec }) => spec.stackName)
    },
    async remove(): Promise<void> {
      try {
        await namespace.kubectl(['delete', 'heatstacks', '--all', '--timeout=120s'])
      } finally {
        await installation.stop()
        await remove()
      }
    },
  }
}

export type ServedProject = Awaited<ReturnType<typeof servedProject>>
