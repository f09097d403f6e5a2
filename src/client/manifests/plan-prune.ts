import { dependenciesOf, policyOf } from '../../api/heat-stack.ts'
import { trackedBy } from '../../api/tracking.ts'
import { decideDeletion, dryRunDeletion } from '../../engine/index.ts'
import type { KubeClient } from '../../kube/client.ts'
import type { LiveStack } from '../cluster/cluster.ts'
import { ENGINE_SETTINGS } from '../plan/engine-settings.ts'
import { otherStacksOf } from '../plan/other-stacks.ts'
import { readDocuments } from '../plan/plan-stack.ts'
import type { StackPlan } from '../plan/report.ts'
import type { NamedSpec } from './references.ts'

const WITHOUT_OWN_STATE = new Map([
  ['StateRestored', 'its state is a restored copy that nobody has claimed'],
  ['StateLost', 'it has lost its state'],
])

/** What the operator does when this HeatStack is pruned. `staying` are the stacks that there would still be. */
export async function planPrune(
  client: KubeClient,
  stack: LiveStack,
  staying: readonly NamedSpec[],
): Promise<StackPlan> {
  const { metadata, spec, status } = stack
  const { namespace, name } = metadata
  const dependents = staying.filter(
    (other) => other.namespace === namespace && dependenciesOf(other.spec).includes(name),
  )
  const warnings = [
    ...(dependents.length > 0
      ? [`Its deletion waits for the stacks that reference it: ${dependents.map((each) => each.name).join(', ')}.`]
      : []),
    ...(spec.paused ? ['Its deletion waits until spec.paused is unset.'] : []),
  ]
  const plan = { namespace, name, inputs: [], errors: [], warnings, leftOut: [] }
  const abandoned = (reason: string): StackPlan => ({ ...plan, action: 'Abandon', reason, changes: [] })
  const lost = WITHOUT_OWN_STATE.get(status.conditions?.find(({ type }) => type === 'Ready')?.reason ?? '')
  if (lost) return abandoned(lost)
  const policy = policyOf(spec)
  const documents = await readDocuments(client, metadata, stack)
  if (typeof documents === 'string') {
    const decision = decideDeletion({ ...policy, holdsData: false })
    if (decision.kind === 'abandon') return abandoned(decision.because)
    return { ...plan, action: spec.deletionPolicy === 'Delete' ? 'Delete' : 'Prune', leftOut: [documents] }
  }
  const { signal } = new AbortController()
  const options = { ...ENGINE_SETTINGS, namespace, name, documents, policy, trackedBy: trackedBy(metadata), signal }
  const { decision, changes } = await dryRunDeletion({ ...options, ...otherStacksOf(client, metadata, staying) })
  if (decision.kind === 'abandon') return abandoned(decision.because)
  return { ...plan, action: 'Delete', changes, needsApproval: decision.kind === 'await-approval' }
}
