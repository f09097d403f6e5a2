import { existsSync, readFileSync } from 'node:fs'
import { isIPv6 } from 'node:net'
import { homedir } from 'node:os'
import { delimiter, join } from 'node:path'
import { didYouMean } from '../../hot/core/suggest.ts'
import { decodeDocument, EncodingError } from '../../hot/value/encoding.ts'
import { KubeconfigError } from './error.ts'
import { type Entries, parseKubeconfig } from './format.ts'
import { KubeContext, readConfigFile } from './context.ts'

const SERVICE_ACCOUNT = '/var/run/secrets/kubernetes.io/serviceaccount'

/** The name of a Pod's own context, which no kubeconfig has. */
export const POD_CONTEXT = 'in-cluster'

export interface KubeconfigFlags {
  readonly kubeconfig?: string
  readonly context?: string
}

function readEntries(path: string): Entries {
  try {
    return parseKubeconfig(path, decodeDocument(readConfigFile(path)))
  } catch (error) {
    throw error instanceof EncodingError ? new KubeconfigError(`${path} ${error.message}`) : error
  }
}

/** The first file to set a value, or to name an entry, wins. */
function merge(files: readonly Entries[]): Entries {
  const lastFirst = files.toReversed()
  return {
    currentContext: files.find(({ currentContext }) => currentContext)?.currentContext,
    clusters: new Map(lastFirst.flatMap(({ clusters }) => [...clusters])),
    users: new Map(lastFirst.flatMap(({ users }) => [...users])),
    contexts: new Map(lastFirst.flatMap(({ contexts }) => [...contexts])),
  }
}

function podContext(variables: NodeJS.ProcessEnv): KubeContext | undefined {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port, POD_NAMESPACE } = variables
  const [tokenFile, namespaceFile] = [`${SERVICE_ACCOUNT}/token`, `${SERVICE_ACCOUNT}/namespace`]
  if (!host || !port || !existsSync(tokenFile)) return undefined
  const server = `https://${isIPv6(host) ? `[${host}]` : host}:${port}`
  return new KubeContext({
    name: POD_CONTEXT,
    namespace: POD_NAMESPACE || (existsSync(namespaceFile) ? readFileSync(namespaceFile, 'utf8').trim() : undefined),
    cluster: { server, 'certificate-authority': `${SERVICE_ACCOUNT}/ca.crt` },
    user: { tokenFile },
    // A Pod's proxy is its way out of the cluster, and cannot reach the API server's Service.
    variables: {},
  })
}

/** The context that kubectl would use with these flags and variables. Throws KubeconfigError. */
export function loadKubeconfig(flags: KubeconfigFlags = {}, variables = process.env): KubeContext {
  const listed = variables.KUBECONFIG ? variables.KUBECONFIG.split(delimiter) : [join(homedir(), '.kube', 'config')]
  const paths = flags.kubeconfig ? [flags.kubeconfig] : listed.filter((path) => existsSync(path))
  const { currentContext, contexts, clusters, users } = merge(paths.map(readEntries))
  const name = flags.context || currentContext
  if (name === undefined) {
    const pod = podContext(variables)
    if (pod) return pod
    throw new KubeconfigError(
      paths.length > 0
        ? `no current context is set in ${paths.join(', ')}; choose one with kubectl config use-context`
        : `there is no kubeconfig at ${listed.join(', ')}; name one in KUBECONFIG`,
    )
  }
  const context = contexts.get(name)
  if (!context) throw new KubeconfigError(`there is no context "${name}".${didYouMean(name, contexts.keys())}`)
  const cluster = clusters.get(context.cluster ?? '')
  const server = cluster?.server
  if (!server) {
    throw new KubeconfigError(
      `the kubeconfig has no server for cluster "${context.cluster ?? ''}" of context "${name}"`,
    )
  }
  const user = users.get(context.user ?? '') ?? {}
  return new KubeContext({ name, namespace: context.namespace, cluster: { ...cluster, server }, user, variables })
}
