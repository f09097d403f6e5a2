import { dependenciesOf } from '../../api/heat-stack.ts'
import { requestAnnotation } from '../../api/names.ts'
import type { ParameterSource } from '../../api/spec.ts'
import { storedInputs } from '../../engine/index.ts'
import type { FindOwners } from '../../engine/model/object-owners.ts'
import type { PlannedChange } from '../../engine/model/stack-status.ts'
import { describeProblem } from '../../hot/core/template-error.ts'
import { dumps } from '../../hot/value/json.ts'
import { isKnown, mask, reveal, type TermDict } from '../../hot/value/value.ts'
import { hasCode } from '../../kube/client.ts'
import { type DataKind, type DataObject, keyOf, type ObjectName } from '../../kube/objects.ts'
import { NetworkPolicy } from '../../openstack/http/network-guard.ts'
import { catalogue } from '../../resources/catalogue.ts'
import { Clouds } from '../../resources/cloud/clouds.ts'
import { archivesIn } from '../../sources/fetch-id.ts'
import { ObjectReader } from '../../sources/object-reader.ts'
import { SourceError } from '../../sources/source-error.ts'
import type { Cluster } from '../cluster/cluster.ts'
import { ownersFinder } from '../cluster/object-owners.ts'
import { serviceProxyRoute } from '../cluster/sources.ts'
import { readStateDocuments } from '../cluster/state-documents.ts'
import { changedInputs } from '../plan/changed-inputs.ts'
import { otherStacksOf } from '../plan/other-stacks.ts'
import { planStack, readDocuments } from '../plan/plan-stack.ts'
import type { ManifestsPlan, StackPlan } from '../plan/report.ts'
import { type AppliedCluster, readAppliedCluster } from './applied-cluster.ts'
import { type AppliedStack, appliedStacks, hasSameSpec } from './applied-stacks.ts'
import { asStored, servingData } from './data-objects.ts'
import { fluxSourcesOf, localRoute, requireAllUsed, servingSources } from './local-artifacts.ts'
import type { Manifests } from './manifests.ts'
import { missingFiles } from './missing-files.ts'
import { withMovesBetweenStacks } from './moves-between-stacks.ts'
import { planPrune } from './plan-prune.ts'
import { problemsOf } from './problems.ts'
import { describeStaleName, readSources } from './read-sources.ts'
import { dataReferences, describeCycle, inDependencyOrder, publisherOf, upstreamOf } from './references.ts'
import type { PruneOptions } from './tracking.ts'

/** What applying the manifests would do to each stack. It writes nothing, to the cluster or to the cloud. */
export async function planManifests(
  cluster: Cluster,
  manifests: Manifests,
  options: PruneOptions,
): Promise<ManifestsPlan> {
  const applied = await readAppliedCluster(cluster, manifests, options)
  const clouds = new Clouds({ catalogue, network: new NetworkPolicy(cluster.allowedNetworks) })
  try {
    return await new ManifestsPlanner(cluster, clouds, manifests, applied).plan()
  } finally {
    await clouds.close()
  }
}

/** Plans each stack after those whose outputs it reads. */
class ManifestsPlanner {
  readonly #cluster: Cluster
  readonly #clouds: Clouds
  readonly #manifests: Manifests
  readonly #applied: AppliedCluster
  readonly #stacks: readonly AppliedStack[]
  /** These three are by `namespace/name`. A stack that has a plan and no outputs has outputs that nobody can tell. */
  readonly #plans: Map<string, StackPlan>
  readonly #outputs = new Map<string, TermDict>()
  readonly #movesBack = new Map<string, readonly PlannedChange[]>()

  constructor(cluster: Cluster, clouds: Clouds, manifests: Manifests, applied: AppliedCluster) {
    const { stacks, refused } = appliedStacks(manifests, applied)
    this.#cluster = cluster
    this.#clouds = clouds
    this.#manifests = manifests
    this.#applied = applied
    this.#stacks = stacks
    this.#plans = new Map(refused.map((plan) => [keyOf(plan), plan]))
  }

  async plan(): Promise<ManifestsPlan> {
    if (this.#plans.size === 0)
      requireAllUsed(
        this.#manifests.artifacts,
        this.#stacks.map(({ spec }) => spec),
      )
    const pruned: StackPlan[] = []
    for (const stack of this.#applied.pruned) pruned.push(await planPrune(this.#cluster.client, stack, this.#stacks))
    const namespaces = new Set(
      [...this.#manifests.all, ...this.#applied.pruned].map(({ metadata }) => metadata.namespace),
    )
    for (const stack of inDependencyOrder(this.#stacks.filter(({ namespace }) => namespaces.has(namespace)))) {
      if (!stack.isInManifests && !this.#readsManifests(stack)) continue
      const plan = await this.#planStack(stack, pruned)
      if (stack.isInManifests) this.#plans.set(keyOf(stack), plan)
      else if (plan.action !== 'None')
        this.#plans.set(keyOf(stack), { ...plan, reason: 'the manifests do not have it, but change what it reads' })
    }
    return { stacks: withMovesBetweenStacks([...this.#plans.values(), ...pruned], this.#applied.live, this.#movesBack) }
  }

  #readsManifests(stack: AppliedStack): boolean {
    const { namespace, spec } = stack
    return (
      dataReferences(spec).some(({ kind, name }) => this.#manifests.find(kind, { namespace, name })) ||
      fluxSourcesOf(spec).some((name) => this.#manifests.artifacts.has(name)) ||
      upstreamOf(stack, this.#stacks).some((key) => (this.#plans.get(key)?.action ?? 'None') !== 'None')
    )
  }

  async #planStack(stack: AppliedStack, pruned: readonly StackPlan[]): Promise<StackPlan> {
    const { namespace, name, old, spec, settings, requests } = stack
    const leftOut = requests.flatMap((request) =>
      request === 'retry' ? [] : `What the new annotation ${requestAnnotation(request)} does.`,
    )
    const warnings = [...stack.warnings]
    const action = old ? 'Update' : 'Create'
    const base = { namespace, name, action, inputs: settings, errors: [], warnings, leftOut } as const
    let isForbidden = false
    try {
      const errors = await this.#checkReferences(stack, warnings, leftOut)
      if (errors.length > 0) return { ...base, errors }
      const documents = await readDocuments(this.#cluster.client, stack, old)
      if (typeof documents === 'string') return { ...base, leftOut: [...leftOut, documents] }
      const stored = storedInputs(documents)
      const archives = old && stored.fetched && archivesIn(stored.fetched.id, old.metadata)
      const isRetried = requests.includes('retry')
      const reader = this.#readerFor(namespace, () => (isForbidden = true))
      const sources = await readSources(spec, {
        reader,
        allowedNetworks: this.#cluster.allowedNetworks,
        unknown: new Set(
          spec.parametersFrom?.filter((source) => this.#isUnknown(namespace, source)).map((source) => source.name),
        ),
        earlier:
          hasSameSpec(stack) && !isRetried && stored.fetched && archives
            ? { input: stored.fetched.input, archives }
            : undefined,
        artifactRoute: localRoute(this.#manifests.artifacts, serviceProxyRoute(this.#cluster)),
      })
      const {
        report,
        outputs,
        isIdle,
        movesBack = [],
      } = await planStack({
        namespace,
        name,
        spec,
        ...sources,
        clouds: this.#clouds,
        reader,
        findOwners: this.#ownersFinder(stack, pruned),
        documents,
        old,
        ...otherStacksOf(this.#cluster.client, stack, this.#stacks, this.#applied.takersOf(stack)),
        onlyNewInput: old !== undefined && !isRetried,
        withOutputs: this.#stacks.some(
          (other) => other.namespace === namespace && upstreamOf(other, this.#stacks).includes(keyOf(stack)),
        ),
      })
      if (!isIdle) warnings.push(...missingFiles(sources.input).map(describeProblem))
      if (outputs) this.#outputs.set(keyOf(stack), outputs)
      this.#movesBack.set(keyOf(stack), movesBack)
      const inputs = [...(stored.applied && !isIdle ? changedInputs(stored.applied, sources.input) : []), ...settings]
      const isSame = old && inputs.length === 0 && requests.length === 0 && report.changes?.length === 0
      return {
        ...base,
        ...report,
        action: isSame ? 'None' : action,
        inputs,
        warnings: [...warnings, ...report.warnings, ...this.#reasonsToWait(stack, isIdle === true)],
        leftOut: [...leftOut, ...report.leftOut],
      }
    } catch (error) {
      if (error instanceof SourceError && error.poll && isForbidden)
        return { ...base, leftOut: [...leftOut, error.message] }
      return { ...base, errors: problemsOf(error).map(describeProblem) }
    }
  }

  /** Gives the errors, and adds to the two lists. */
  async #checkReferences(stack: AppliedStack, warnings: string[], leftOut: string[]): Promise<string[]> {
    const { namespace, spec } = stack
    const errors = [describeCycle(stack, this.#stacks)]
    for (const name of dependenciesOf(spec)) {
      const key = keyOf({ namespace, name })
      if (this.#plans.has(key) || this.#stacks.some((other) => keyOf(other) === key)) continue
      errors.push(
        `It would wait for the HeatStack "${name}", which ${this.#applied.live.has(key) ? 'is to be deleted' : 'does not exist'}`,
      )
    }
    for (const reference of dataReferences(spec)) {
      const { kind, name, field } = reference
      const { object, kept = [], isPruned } = await this.#applied.data(kind, { namespace, name }).catch(whenForbidden)
      const stale = describeStaleName(this.#manifests, stack, reference)
      if (stale && object) warnings.push(stale)
      else if (stale) errors.push(stale)
      else if (isPruned)
        errors.push(`${field} names the ${kind} "${name}", which the manifests no longer have, so it would be pruned`)
      const foreign = `The manifest of the ${kind} "${name}" lacks ${kept.join(', ')}, which an apply keeps because no earlier apply set it.`
      if (kept.length > 0 && !warnings.includes(foreign)) warnings.push(foreign)
      const encrypted = `The Secret "${name}" is encrypted in the manifests, so its values are taken from the cluster.`
      if (
        kind === 'Secret' &&
        this.#manifests.encrypted.has(keyOf({ namespace, name })) &&
        !leftOut.includes(encrypted)
      )
        leftOut.push(encrypted)
    }
    for (const name of new Set(fluxSourcesOf(spec))) {
      if (!this.#manifests.artifacts.has(name))
        leftOut.push(`Changes to the files of the Flux source "${name}". Give --source ${name}=FOLDER to plan them.`)
    }
    return errors.filter((error) => error !== undefined)
  }

  #reasonsToWait({ namespace, spec, old }: AppliedStack, isIdle: boolean): string[] {
    const stalled = old?.status.conditions?.find(({ type, status }) => type === 'Stalled' && status === 'True')
    if (isIdle)
      return stalled?.reason === 'Failed' || stalled?.reason === 'RolledBack' || stalled?.reason === 'Cancelled'
        ? [`The stack has stopped short of this input (${stalled.reason}), and an apply does not try it again.`]
        : []
    const waits = dependenciesOf(spec).flatMap((name) => {
      const key = keyOf({ namespace, name })
      const { errors = [], needsApproval } = this.#plans.get(key) ?? {}
      const other = this.#stacks.find((each) => keyOf(each) === key)?.spec
      const why =
        errors.length > 0 ? 'cannot be applied' : needsApproval ? 'needs approval' : other?.dryRun && 'is a dry run'
      return why ? `It waits for the HeatStack "${name}", which ${why}.` : []
    })
    const held = (['paused', 'dryRun'] as const).flatMap((field) =>
      spec[field] ? `Nothing is changed until spec.${field} is unset.` : [],
    )
    return [...held, ...waits]
  }

  /** Whether a parameter comes from an output whose value cannot be told before its stack has been applied. */
  #isUnknown(namespace: string, { stackOutputRef, configMapKeyRef, secretKeyRef }: ParameterSource): boolean {
    const reference = stackOutputRef ?? configMapKeyRef ?? secretKeyRef
    if (!reference) return false
    const named = { namespace, name: reference.name }
    const stack = stackOutputRef ? named : publisherOf(this.#stacks, secretKeyRef ? 'Secret' : 'ConfigMap', named)
    if (!stack || !this.#plans.has(keyOf(stack))) return false
    const outputs = this.#outputs.get(keyOf(stack))
    return !outputs || (!stackOutputRef && !isKnown(outputs.get(reference.key) ?? null))
  }

  #readerFor(namespace: string, onForbidden: () => void): ObjectReader {
    const { client } = this.#cluster
    const find = async (kind: DataKind, name: string): Promise<DataObject | undefined> => {
      const publisher = publisherOf(this.#stacks, kind, { namespace, name })
      const outputs = publisher && this.#outputs.get(keyOf(publisher))
      if (outputs) return published(kind, { namespace, name }, outputs)
      const { object } = await this.#applied.data(kind, { namespace, name }).catch((error: unknown) => {
        if (hasCode(error, 403)) onForbidden()
        throw error
      })
      return object
    }
    const outputsOf = async (stack: ObjectName): Promise<TermDict | undefined> => {
      const planned = this.#outputs.get(keyOf(stack))
      if (planned) return planned
      const stored = await readStateDocuments(client, stack)
      return 'stack' in stored ? stored.stack.unmaskedOutputs() : undefined
    }
    return new ObjectReader(
      { client: servingData(namespace, find, servingSources(this.#manifests.artifacts, client)), outputsOf },
      namespace,
    )
  }

  /** A stack that the same commit abandons no longer stands in the way of an adoption. */
  #ownersFinder(stack: ObjectName, pruned: readonly StackPlan[]): FindOwners {
    const abandoned = new Set(pruned.filter(({ action }) => action === 'Abandon').map(keyOf))
    const find = ownersFinder(this.#cluster, stack)
    return async (query) =>
      (await find(query)).map((owner) => (abandoned.has(owner.stack) ? { ...owner, abandoned: true } : owner))
  }
}

/** The reading of the sources reports an object that the user may not read, if the stack needs it. */
function whenForbidden(error: unknown): Awaited<ReturnType<AppliedCluster['data']>> {
  if (!hasCode(error, 403)) throw error
  return {}
}

/** The object that `outputsTo` would write, with the outputs that are known. */
function published(kind: DataKind, name: ObjectName, outputs: TermDict): DataObject {
  const texts = [...outputs]
    .filter(([, term]) => isKnown(term))
    .map(([key, term]) => {
      const value = kind === 'Secret' ? reveal(term) : mask(term)
      return [key, typeof value === 'string' ? value : dumps(value)] as const
    })
  return asStored(name, { [kind === 'Secret' ? 'stringData' : 'data']: Object.fromEntries(texts) })
}
