import { isDeepStrictEqual } from 'node:util'
import { requestAnnotation } from '../../api/names.ts'
import type { Spec } from '../../api/spec.ts'
import { REQUESTS } from '../../engine/model/desired-state.ts'
import { describeProblem } from '../../hot/core/template-error.ts'
import { keyOf } from '../../kube/objects.ts'
import type { LiveStack } from '../cluster/cluster.ts'
import { changedKeys } from '../plan/changed-inputs.ts'
import type { StackPlan } from '../plan/report.ts'
import type { AppliedCluster } from './applied-cluster.ts'
import { applyFields } from './apply.ts'
import { checkHeatStack } from './check-heat-stack.ts'
import type { Manifest, Manifests } from './manifests.ts'
import { problemsOf } from './problems.ts'
import type { NamedSpec } from './references.ts'

/** The parts of a spec that are compared by their content. */
const SOURCES = new Set(['template', 'environments', 'files', 'filesFrom', 'parameters', 'parametersFrom'])

/** A HeatStack that there would be once the manifests are applied. */
export interface AppliedStack extends NamedSpec {
  readonly old: LiveStack | undefined
  readonly isInManifests: boolean
  /** The fields that change and are not sources, such as `spec.timeout`. */
  readonly settings: readonly string[]
  /** The annotations, such as `retry`, that get a new value. */
  readonly requests: readonly string[]
  readonly warnings: readonly string[]
}

function changedFields(before: Spec, after: Spec): string[] {
  return changedKeys(new Map(Object.entries(before)), new Map(Object.entries(after)))
}

function applied(
  { metadata: { namespace, name, annotations = {} }, fields }: Manifest,
  old: LiveStack | undefined,
): AppliedStack {
  const written = checkHeatStack(fields)
  const { fields: merged, kept } = applyFields(old, fields, ['spec'])
  const spec = old ? checkHeatStack(merged) : written
  // A default is kept too, and that is no news.
  const foreign = kept.filter((path) => changedFields(written, spec).includes(path.split('.')[1] ?? ''))
  const isNew = (key: string): boolean =>
    Boolean(annotations[key]) && annotations[key] !== old?.metadata.annotations?.[key]
  return {
    namespace,
    name,
    spec,
    old,
    isInManifests: true,
    settings: old ? changedFields(old.spec, spec).flatMap((field) => (SOURCES.has(field) ? [] : `spec.${field}`)) : [],
    requests: REQUESTS.filter((request) => isNew(requestAnnotation(request))),
    warnings:
      foreign.length > 0
        ? [`The manifest lacks ${foreign.join(', ')}, which an apply keeps because no earlier apply set it.`]
        : [],
  }
}

/** The stacks of the manifests and those that stay beside them, and a plan for each that the API server would refuse. */
export function appliedStacks(
  manifests: Manifests,
  { live, pruned }: AppliedCluster,
): { stacks: AppliedStack[]; refused: StackPlan[] } {
  const stacks: AppliedStack[] = []
  const refused: StackPlan[] = []
  for (const manifest of manifests.stacks) {
    const { namespace, name } = manifest.metadata
    const old = live.get(keyOf(manifest.metadata))
    try {
      stacks.push(applied(manifest, old))
    } catch (error) {
      const errors = problemsOf(error).map(describeProblem)
      refused.push({
        namespace,
        name,
        action: old ? 'Update' : 'Create',
        inputs: [],
        errors,
        warnings: [],
        leftOut: [],
      })
    }
  }
  for (const old of live.values()) {
    const { namespace, name, deletionTimestamp } = old.metadata
    if (deletionTimestamp || pruned.includes(old) || manifests.find('HeatStack', old.metadata)) continue
    stacks.push({
      namespace,
      name,
      spec: old.spec,
      old,
      isInManifests: false,
      settings: [],
      requests: [],
      warnings: [],
    })
  }
  return { stacks, refused }
}

export function hasSameSpec({ old, spec }: AppliedStack): boolean {
  return isDeepStrictEqual(old?.spec, spec)
}
