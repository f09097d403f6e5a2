import type { RequestOptions } from 'node:https'
import { MessageChannel, type MessagePort } from 'node:worker_threads'
import type { ClusterConfig } from '../../kube/connection.ts'

/** Goes to a worker thread, with `port` in the transfer list. */
export interface CredentialsChannel {
  readonly cluster: ReturnType<ClusterConfig['getCurrentCluster']>
  readonly port: MessagePort
}

interface CredentialsRequest {
  readonly reply: MessagePort
  /** The server has refused the last answer's credentials. */
  readonly refused: boolean
}

type CredentialsReply =
  | { readonly options: RequestOptions; readonly expiresAt: number | undefined }
  | { readonly error: string }

async function credentialsOf(config: ClusterConfig): Promise<CredentialsReply> {
  try {
    const options: RequestOptions = { headers: {} }
    await config.applyToHTTPSOptions(options)
    const { headers, auth, ca, cert, key, servername, rejectUnauthorized } = options
    const expiresAt = config.credentialsExpireAt?.()
    return { options: { headers, auth, ca, cert, key, servername, rejectUnauthorized }, expiresAt }
  } catch (error) {
    return { error: error instanceof Error ? error.message : String(error) }
  }
}

/** Lets a worker thread log in as this one does, so that a credential plugin runs once for all. */
export function serveCredentials(config: ClusterConfig): CredentialsChannel {
  const { port1: server, port2: port } = new MessageChannel()
  server.on('message', ({ reply, refused }: CredentialsRequest) => {
    if (refused) config.forgetCredentials?.()
    void credentialsOf(config).then((answer) => reply.postMessage(answer))
  })
  server.unref()
  return { cluster: config.getCurrentCluster(), port }
}

export function proxiedConfig({ cluster, port }: CredentialsChannel): ClusterConfig {
  let refused = false
  let expiresAt: number | undefined
  return {
    getCurrentCluster: () => cluster,
    credentialsExpireAt: () => expiresAt,
    forgetCredentials: () => void (refused = true),
    async applyToHTTPSOptions(options): Promise<void> {
      const { port1: mine, port2: reply } = new MessageChannel()
      port.postMessage({ reply, refused } satisfies CredentialsRequest, [reply])
      refused = false
      const answer = await new Promise<CredentialsReply>((resolve) => mine.once('message', resolve))
      mine.close()
      if ('error' in answer) throw new Error(answer.error)
      Object.assign(options, answer.options)
      expiresAt = answer.expiresAt
    },
  }
}
