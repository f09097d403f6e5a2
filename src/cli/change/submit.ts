import { isDeepStrictEqual } from 'node:util'
import { API_VERSION, KIND } from '../../controller/api/names.ts'
import type { Spec } from '../../controller/api/spec.ts'
import { validateStack } from '../../engine/validate.ts'
import type { StackInput } from '../../hot/definition.ts'
import { DEFAULT_LIMITS as limits } from '../../hot/limits.ts'
import { UNKNOWN } from '../../hot/value.ts'
import { catalogue } from '../../resources/catalogue.ts'
import { CliError } from '../cli-error.ts'
import type { Cluster, LiveStack } from '../cluster/cluster.ts'
import { ask } from '../cluster/request.ts'
import { phaseOf } from '../cluster/standing.ts'
import { awaitRest } from '../cluster/wait.ts'
import type { Draft } from '../hidden/draft.ts'
import { note } from '../view/style.ts'
import type { SpecOptions } from './flags.ts'
import { readDraft, readWanted } from './wanted.ts'

/** Refuses what the operator would call invalid, so that a mistake never replaces a good spec. */
async function vet(cluster: Cluster, name: string, draft: Draft): Promise<void> {
  let input: StackInput
  try {
    input = await readDraft(cluster, draft)
  } catch (error) {
    if (!(error instanceof CliError)) throw error
    return note(`left to the operator to validate, because of ${error.message}`)
  }
  const identity = { name, id: UNKNOWN, projectId: UNKNOWN, region: UNKNOWN } as const
  const { needsCloud } = validateStack(input, identity, { catalogue, limits, parametersFromManifest: true })
  if (needsCloud && !draft.spec.cloud)
    throw new CliError('the template uses the cloud; name its credentials with --cloud-secret')
}

export async function create(cluster: Cluster, name: string, options: SpecOptions): Promise<void> {
  const { store, written, after } = await readWanted(cluster, name, undefined, options)
  await vet(cluster, name, written)
  const stack = await store.save(after, (spec) =>
    cluster.create({ apiVersion: API_VERSION, kind: KIND, metadata: { name }, spec }),
  )
  console.log(`${name} is being created`)
  if (options.wait) await awaitRest(cluster, stack)
}

export async function update(cluster: Cluster, old: LiveStack, options: SpecOptions): Promise<void> {
  const { name, deletionTimestamp } = old.metadata
  if (deletionTimestamp) throw new CliError(`${name} is being deleted`)
  const { store, written, after } = await readWanted(cluster, name, old, options)
  await vet(cluster, name, written)
  const stack = await store.save(after, (spec) => cluster.replaceSpec(old, spec))
  // As in Heat, updating a failed stack with the same input tries again.
  const again = phaseOf(old) === 'holding' && isDeepStrictEqual(inputOf(old.spec), inputOf(stack.spec))
  if (again) await ask(cluster, stack, { name: 'retry' }, options.wait)
  const changed = again || stack.metadata.generation !== old.metadata.generation
  console.log(changed ? `${name} is being updated` : `${name} has this spec already`)
  if (options.wait) await awaitRest(cluster, stack)
}

function inputOf({ template, environments, files, parameters, parametersFrom }: Spec): unknown {
  return [template, environments, files, parameters, parametersFrom]
}
