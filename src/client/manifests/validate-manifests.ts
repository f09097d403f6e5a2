import { dependenciesOf, policyOf } from '../../api/heat-stack.ts'
import type { Spec } from '../../api/spec.ts'
import { dryRunValidation, type Validated } from '../../engine/index.ts'
import type { StackInput } from '../../hot/core/definition.ts'
import { type Problem, TemplateError } from '../../hot/core/template-error.ts'
import { type TermDict, UNKNOWN } from '../../hot/value/value.ts'
import { type DataKind, type DataObject, keyOf, type ObjectName } from '../../kube/objects.ts'
import { ObjectReader } from '../../sources/object-reader.ts'
import { SourceError } from '../../sources/source-error.ts'
import { ENGINE_SETTINGS } from '../plan/engine-settings.ts'
import { checkHeatStack } from './check-heat-stack.ts'
import { asStored, servingData } from './data-objects.ts'
import { fluxSourcesOf, localRoute, requireAllUsed, servingSources } from './local-artifacts.ts'
import type { Manifests } from './manifests.ts'
import { missingFiles } from './missing-files.ts'
import { problemsOf } from './problems.ts'
import { describeStaleName, readSources } from './read-sources.ts'
import { dataReferences, describeCycle, inDependencyOrder, type NamedSpec, publisherOf } from './references.ts'

export interface StackValidation extends ObjectName {
  readonly errors: readonly Problem[]
  readonly warnings: readonly Problem[]
  /** Sentences that say what only the cluster has, and so was not checked. */
  readonly leftOut: readonly string[]
  /** For further checks. Not masked. */
  readonly input?: StackInput
  readonly validated?: Validated
}

interface Context {
  readonly manifests: Manifests
  readonly stacks: readonly NamedSpec[]
  readonly results: ReadonlyMap<string, StackValidation>
  readonly allowedNetworks: readonly string[]
}

/** Checks each HeatStack and its input with no cluster and no cloud. The results are in the manifests' order. */
export async function validateManifests(
  manifests: Manifests,
  allowedNetworks: readonly string[],
): Promise<StackValidation[]> {
  const results = new Map<string, StackValidation>()
  const stacks = manifests.stacks.flatMap(({ metadata: { namespace, name }, fields }): NamedSpec[] => {
    try {
      return [{ namespace, name, spec: checkHeatStack(fields) }]
    } catch (error) {
      results.set(keyOf({ namespace, name }), { namespace, name, errors: problemsOf(error), warnings: [], leftOut: [] })
      return []
    }
  })
  if (results.size === 0)
    requireAllUsed(
      manifests.artifacts,
      stacks.map(({ spec }) => spec),
    )
  for (const stack of inDependencyOrder(stacks)) {
    results.set(keyOf(stack), await validateStack({ manifests, stacks, results, allowedNetworks }, stack))
  }
  return manifests.stacks.flatMap(({ metadata }) => results.get(keyOf(metadata)) ?? [])
}

/** Secrets are often kept out of Git, and so is what Flux fetches. A ConfigMap of files belongs with its stack. */
function isInClusterOnly({ manifests, stacks }: Context, namespace: string, part: Partial<Spec>): boolean {
  return (
    fluxSourcesOf(part).some((name) => !manifests.artifacts.has(name)) ||
    dataReferences(part).some(
      ({ kind, name }) =>
        !manifests.find(kind, { namespace, name }) &&
        (kind === 'Secret' || publisherOf(stacks, kind, { namespace, name })),
    )
  )
}

/** The spec without the files that only the cluster has, and the names of their fields. */
function withoutClusterFiles(context: Context, { namespace, spec }: NamedSpec): { spec: Spec; dropped: string[] } {
  const dropped: string[] = []
  const stays = (field: string, part: Partial<Spec>): boolean =>
    !isInClusterOnly(context, namespace, part) || !dropped.push(field)
  stays('spec.template', { template: spec.template })
  const files = Object.entries(spec.files ?? {}).map(
    ([path, source]) => [path, stays(`spec.files[${path}]`, { files: { source } }) ? source : { inline: '' }] as const,
  )
  const readable = {
    environments: spec.environments?.filter((each, index) =>
      stays(`spec.environments[${index}]`, { environments: [each] }),
    ),
    filesFrom: spec.filesFrom?.filter((each, index) => stays(`spec.filesFrom[${index}]`, { filesFrom: [each] })),
    files: Object.fromEntries(files),
    adopt:
      spec.adopt && isInClusterOnly(context, namespace, { adopt: spec.adopt })
        ? { resources: spec.adopt.resources }
        : spec.adopt,
  }
  return { spec: { ...spec, ...readable }, dropped }
}

function readerFor({ manifests, results }: Context, namespace: string): ObjectReader {
  const find = (kind: DataKind, name: string): DataObject | undefined => {
    const manifest = manifests.find(kind, { namespace, name })
    return manifest && asStored(manifest.metadata, manifest.fields)
  }
  const outputsOf = async (stack: ObjectName): Promise<TermDict> =>
    new Map(
      results
        .get(keyOf(stack))
        ?.validated?.stack.outputs.keys()
        .map((key) => [key, UNKNOWN] as const),
    )
  return new ObjectReader(
    { client: servingData(namespace, find, servingSources(manifests.artifacts, undefined)), outputsOf },
    namespace,
  )
}

async function validateStack(context: Context, stack: NamedSpec): Promise<StackValidation> {
  const { manifests, stacks, results, allowedNetworks } = context
  const { namespace, name } = stack
  const { spec, dropped } = withoutClusterFiles(context, stack)
  const unread = (spec.parametersFrom ?? []).filter((source) => {
    if (source.stackOutputRef) return !results.get(keyOf({ namespace, name: source.stackOutputRef.name }))?.validated
    return dataReferences({ parametersFrom: [source] }).some(
      (each) => !manifests.find(each.kind, { namespace, name: each.name }),
    )
  })
  const absent = [
    ...dropped,
    ...unread.flatMap((source) => (source.stackOutputRef ? [] : `the value of the parameter "${source.name}"`)),
    ...dependenciesOf(spec).flatMap((other) =>
      manifests.find('HeatStack', { namespace, name: other }) ? [] : `the HeatStack "${other}"`,
    ),
  ]
  const result = {
    namespace,
    name,
    errors: [],
    warnings: [],
    leftOut: absent.map((what) => `The manifests do not have ${what}.`),
  }
  const faults = [
    describeCycle(stack, stacks),
    ...dataReferences(stack.spec).map((each) => describeStaleName(manifests, stack, each)),
  ]
  const errors = faults.flatMap((message) => (message === undefined ? [] : { message }))
  if (errors.length > 0) return { ...result, errors }
  if (dropped.includes('spec.template'))
    return { ...result, warnings: [{ message: 'the template was not checked, since only the cluster has it' }] }

  let input: StackInput | undefined
  try {
    const unknown = new Set(unread.map((source) => source.name))
    const sources = await readSources(spec, {
      reader: readerFor(context, namespace),
      allowedNetworks,
      unknown,
      artifactRoute: localRoute(manifests.artifacts),
    })
    input = sources.input
    const desired = { ...sources, policy: policyOf(spec) }
    const validated = dryRunValidation({
      ...ENGINE_SETTINGS,
      namespace,
      name,
      desired,
      hasCloud: spec.cloud !== undefined,
    })
    const missing = dropped.length > 0 ? [] : missingFiles(input)
    const inOutputs = missing.filter(({ place }) => /^outputs\./i.test(place?.path ?? ''))
    const warnings = [...validated.warnings, ...missing.filter((each) => !inOutputs.includes(each))]
    return { ...result, input, validated, errors: inOutputs, warnings }
  } catch (error) {
    const lacksFile =
      error instanceof SourceError &&
      [spec.template, ...(spec.environments ?? []), ...Object.values(spec.files ?? {})].some(
        ({ file }) => file !== undefined,
      )
    if (dropped.length === 0 || !(error instanceof TemplateError || lacksFile))
      return { ...result, input, errors: problemsOf(error) }
    const doubt = `(unless that is for lack of ${dropped.join(', ')}, which only the cluster has)`
    return {
      ...result,
      input,
      warnings: problemsOf(error).map((each) => ({ ...each, message: `${each.message} ${doubt}` })),
    }
  }
}
