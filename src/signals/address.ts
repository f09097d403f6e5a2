export interface StackName {
  readonly namespace: string
  readonly name: string
}

export interface SignalAddress {
  readonly stack: StackName
  readonly token: string
}

/** Whatever comes before these three segments is the path of `--signal-url`, which an Ingress may or may not strip. */
const PATH = /\/([a-z0-9-]{1,63})\/([a-z0-9.-]{1,253})\/([0-9a-f]{64})\/?$/

/** A resource's URL is this, a slash and its token. Kubernetes' names need no escaping. */
export function stackUrl(signalUrl: string, { namespace, name }: StackName): string {
  return `${signalUrl}/${namespace}/${name}`
}

export function parseSignalPath(path: string): SignalAddress | undefined {
  const [, namespace, name, token] = PATH.exec(path) ?? []
  return namespace && name && token ? { stack: { namespace, name }, token } : undefined
}

export function stackKey({ namespace, name }: StackName): string {
  return `${namespace}/${name}`
}
