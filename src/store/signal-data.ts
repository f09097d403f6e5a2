import { FORMER_NAMESPACES_ANNOTATION } from '../api/names.ts'
import type { KubeClient } from '../kube/client.ts'
import { type Metadata, type ObjectName, pathOf, SECRETS } from '../kube/objects.ts'
import { InboxSecret } from './inbox-secret.ts'
import { segmentName } from './segment.ts'

/** A stack's state in one cluster. */
export interface StateLocation {
  readonly client: KubeClient
  readonly stack: ObjectName
}

const ATTEMPTS = 5

export function formerNamespaces({ annotations }: Metadata): string[] {
  return annotations?.[FORMER_NAMESPACES_ANNOTATION]?.split(',') ?? []
}

/** It may be repeated, since a signal keeps its id and takes effect once. */
export async function copyInbox(from: StateLocation, to: StateLocation): Promise<void> {
  const signals = await new InboxSecret(from.client, from.stack).read()
  if (!signals) return
  const inbox = new InboxSecret(to.client, to.stack)
  await inbox.ensure()
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const version = (await inbox.read())?.version
    if (version && (await inbox.add(signals.entries, version))) return
  }
  throw new Error('the inbox changed while it was copied')
}

/** A signal URL has the namespace in which it was given out, and the endpoint finds the stack by this note. */
export async function copyFormerNamespaces(from: StateLocation, to: StateLocation): Promise<void> {
  const firstSecret = ({ stack }: StateLocation): string => pathOf(SECRETS, segmentName(stack, 0))
  const source = await from.client.find(firstSecret(from), { metadataOnly: true })
  const namespaces = new Set([...(source ? formerNamespaces(source.metadata) : []), from.stack.namespace])
  namespaces.delete(to.stack.namespace)
  if (namespaces.size === 0) return
  const annotations = { [FORMER_NAMESPACES_ANNOTATION]: [...namespaces].join(',') }
  await to.client.patch(firstSecret(to), { metadata: { annotations } }, { metadataOnly: true })
}
