import { z } from 'zod'
import { includesStack, LEASE_NAME, scopeOf } from '../../api/lease-scope.ts'
import { requestAnnotation } from '../../api/names.ts'
import type { RequestName } from '../../engine/model/desired-state.ts'
import { hasCode } from '../../kube/client.ts'
import { keyOf, type KubeObject, LEASES, pathOf } from '../../kube/objects.ts'
import type { Cluster, LiveStack } from '../cluster/cluster.ts'

/** For a user's clock that is ahead of the operator's. */
const CLOCK_SKEW_MILLIS = 5000
const ANSWER_MILLIS = 5000
/** The operator answers these without asking the cloud. */
const PROMPT_REQUESTS: readonly RequestName[] = [
  'retry',
  'update',
  'cancel',
  'rollback',
  'mark-healthy',
  'mark-unhealthy',
  'clear-hook',
]

const heldLease = z.object({
  spec: z.object({ holderIdentity: z.string().min(1), renewTime: z.string(), leaseDurationSeconds: z.number() }),
})

/** In the whole cluster, or else in the stack's namespace. Empty if the user may list neither. */
async function visibleLeases({ client, namespace }: Cluster): Promise<KubeObject[]> {
  for (const path of [pathOf(LEASES), pathOf(LEASES, { namespace })]) {
    try {
      const found: KubeObject[] = []
      // Every node has a Lease too.
      const query = { fieldSelector: 'metadata.namespace!=kube-node-lease' }
      for await (const { items } of client.pages(path, { query })) found.push(...items)
      return found
    } catch (error) {
      if (!hasCode(error, 403, 404)) throw error
    }
  }
  return []
}

function isHeld(lease: KubeObject, now: number): boolean {
  const spec = heldLease.safeParse(lease).data?.spec
  if (!spec || spec.holderIdentity === 'superseded') return false
  return Date.parse(spec.renewTime) + spec.leaseDurationSeconds * 1000 + CLOCK_SKEW_MILLIS > now
}

function unansweredRequest({ metadata, status }: LiveStack): RequestName | undefined {
  return PROMPT_REQUESTS.find((name) => {
    const value = metadata.annotations?.[requestAnnotation(name)]
    return value && status.requests?.[name]?.value !== value
  })
}

/** The request may have been made a moment ago, so the operator gets some time to write anything at all. */
async function staysUnchanged(cluster: Cluster, stack: LiveStack): Promise<boolean> {
  const deadline = AbortSignal.timeout(ANSWER_MILLIS)
  for await (const { metadata } of cluster.watch(stack, deadline)) {
    if (metadata.resourceVersion !== stack.metadata.resourceVersion) return false
  }
  return deadline.aborted
}

/** The sign that no operator runs this stack, if the user can see one. A dead operator leaves its last status behind. */
export async function whyNoOperator(cluster: Cluster, stack: LiveStack, now: number): Promise<string | undefined> {
  const leases = (await visibleLeases(cluster)).filter(({ metadata }) => {
    const scope = LEASE_NAME.test(metadata.name) ? scopeOf(metadata) : undefined
    return scope && includesStack(scope, stack.metadata)
  })
  if (leases.some((lease) => isHeld(lease, now))) return undefined
  if (leases[0]) return `nobody holds the Lease ${keyOf(leases[0].metadata)}`
  const request = unansweredRequest(stack)
  return request && (await staysUnchanged(cluster, stack)) ? `the ${request} request gets no answer` : undefined
}
