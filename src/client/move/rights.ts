import { HEAT_STACKS } from '../../api/heat-stack.ts'
import { GROUP } from '../../api/names.ts'
import { type KubeObject, pathOf, SECRETS } from '../../kube/objects.ts'
import type { Cluster } from '../cluster/cluster.ts'
import { UserError } from '../user-error.ts'
import { placeOf } from './stack-move.ts'

const REVIEWS = pathOf({ apiVersion: 'authorization.k8s.io/v1', plural: 'selfsubjectaccessreviews' })
const RESOURCES = [
  { group: '', resource: SECRETS.plural },
  { group: GROUP, resource: HEAT_STACKS.plural },
]

/** Asked before a move begins, so that it does not stop halfway for want of a right. */
export async function requireRights(cluster: Cluster, verbs: readonly string[]): Promise<void> {
  const { client, namespace } = cluster
  const questions = RESOURCES.flatMap((resource) => verbs.map((verb) => ({ ...resource, verb, namespace })))
  const refused = await Promise.all(
    questions.map(async (resourceAttributes) => {
      const review = await client.create<KubeObject & { status: { allowed: boolean } }>(REVIEWS, {
        spec: { resourceAttributes },
      })
      return review.status.allowed ? [] : [`${resourceAttributes.verb} ${resourceAttributes.resource}`]
    }),
  )
  if (refused.flat().length > 0) throw new UserError(`in ${placeOf(cluster)} you may not ${refused.flat().join(', ')}`)
}
