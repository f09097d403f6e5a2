import { z } from 'zod'
import { includesStack, LEASE_NAME, scopeOf } from '../../api/lease-scope.ts'
import { OPERATOR, requestAnnotation } from '../../api/names.ts'
import { REQUESTS } from '../../engine/model/desired-state.ts'
import { hasCode } from '../../kube/client.ts'
import { type Collection, keyOf, type KubeObject, LEASES, pathOf } from '../../kube/objects.ts'
import type { Cluster, LiveStack } from '../cluster/cluster.ts'

const DEPLOYMENTS: Collection = { apiVersion: 'apps/v1', plural: 'deployments' }
/** For a user's clock that is ahead of the operator's. */
const CLOCK_SKEW_MILLIS = 5000
/** The operator answers a request within moments, unless it is one that has to wait for the cloud. */
const ANSWER_MILLIS = 60_000

const heldLease = z.object({
  spec: z.object({ holderIdentity: z.string().min(1), renewTime: z.string(), leaseDurationSeconds: z.number() }),
})
const runningDeployment = z.object({ status: z.object({ readyReplicas: z.number().min(1) }) })

/** In the whole cluster, or else in the stack's namespace. Empty if the user may list neither. */
async function listVisible(
  { client, namespace }: Cluster,
  collection: Collection,
  labelSelector?: string,
): Promise<KubeObject[]> {
  for (const path of [pathOf(collection), pathOf(collection, { namespace })]) {
    try {
      const found: KubeObject[] = []
      for await (const { items } of client.pages(path, { query: { labelSelector } })) found.push(...items)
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

/** The API server does not record when an annotation was set, but it is no later than the last write by anyone. */
function unansweredRequest({ metadata, status }: LiveStack, now: number): string | undefined {
  const writes = metadata.managedFields?.map(({ time = '' }) => Date.parse(time)) ?? []
  if (!writes.every((time) => now - time > ANSWER_MILLIS)) return undefined
  const request = REQUESTS.find((name) => {
    const value = metadata.annotations?.[requestAnnotation(name)]
    return value && status.requests?.[name]?.value !== value
  })
  return request && `the ${request} request has had no answer for over a minute`
}

/** The sign that no operator runs this stack, if the user can see one. A dead operator leaves its last status behind. */
export async function whyNoOperator(cluster: Cluster, stack: LiveStack, now: number): Promise<string | undefined> {
  const leases = (await listVisible(cluster, LEASES)).filter(({ metadata }) => {
    const scope = LEASE_NAME.test(metadata.name) ? scopeOf(metadata) : undefined
    return scope && includesStack(scope, stack.metadata)
  })
  if (leases.some((lease) => isHeld(lease, now))) return undefined
  const deployments = await listVisible(cluster, DEPLOYMENTS, `app.kubernetes.io/name=${OPERATOR}`)
  const isUp = deployments.some((each) => runningDeployment.safeParse(each).success)
  const [lease, deployment] = [leases[0], deployments[0]]
  if (lease && !isUp) return `nobody holds the Lease ${keyOf(lease.metadata)}`
  if (deployment && !isUp) return `the Deployment ${keyOf(deployment.metadata)} has no Pod that is ready`
  return unansweredRequest(stack, now)
}
